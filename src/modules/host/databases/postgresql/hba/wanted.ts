import { MusterError } from '../../../../../core/errors.ts'
import { type Arguments, oneOf, text } from '../../../../sdk/params.ts'
import { ParameterError } from '../../../../sdk/read-arguments.ts'
import { parseSource } from './addresses.ts'
import { CONNECTION_TYPES, FIELD, maskOptions, type Rule } from './file.ts'

/** Text that stays within its line, since a line of its own would be another rule. */
const oneLine = () =>
  text().map((value, name) => {
    maskOptions(value)
    if (/[\n\r\0]|\\$/.test(value.trim())) throw new ParameterError(name, `${name} must be a single line`)
    return value.trim() || undefined
  })

const METHODS = ['cert', 'gss', 'ident', 'krb5', 'ldap', 'md5', 'pam', 'password', 'peer', 'radius', 'reject'] as const

export const ruleParams = {
  contype: oneOf(...CONNECTION_TYPES).describe('Without it, and without `rules`, the file is only read.'),
  databases: oneLine().describe('`all` by default. Each of several, between commas, gets a rule of its own.'),
  users: oneLine().describe('`all` by default. Each of several, between commas, gets a rule of its own.'),
  address: oneLine().aliases('source', 'src').describe('A network or a host name. `samehost` by default.'),
  netmask: oneLine(),
  method: oneOf(...METHODS, 'scram-sha-256', 'sspi', 'trust').describe('`md5` by default.'),
  options: oneLine().describe("The method's options, such as `map=staff`."),
  comment: oneLine().describe('Goes behind the rule, when the rule is written.'),
  state: oneOf('present', 'absent').describe('`present` by default.'),
}
export type RuleArguments = Arguments<typeof ruleParams>

export const RULE_DEFAULTS = { databases: 'all', users: 'all', address: 'samehost', method: 'md5', state: 'present' }

export interface WantedRule {
  readonly text: string
  readonly rule: Rule
  readonly present: boolean
}

/** The fields of a parameter, which must hold nothing that the server would read as something else. */
function fieldsOf(value: string, parameter: string): string[] {
  if (value.replace(FIELD, '').trim() === '') return value.match(FIELD) ?? []
  throw new ParameterError(parameter, `${parameter} has a # or a " that is not inside double quotes`)
}

function namesIn(list: string, parameter: string): string[] {
  const names = (list.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((name) => name.trim()).filter(Boolean)
  if (names.length === 0) throw new ParameterError(parameter, `${parameter} names nothing`)
  return names.map((name) => {
    const quoted = /^[^"]*[\s#][^"]*$/.test(name) ? name.replace(/^(\+?)(.*)/, '$1"$2"') : name
    if (fieldsOf(quoted, parameter).length === 1) return quoted
    throw new ParameterError(parameter, `${name} in ${parameter} is not one name`, 'Put commas between names.')
  })
}

function sourceOf({ contype, address = RULE_DEFAULTS.address, netmask }: RuleArguments) {
  if (contype === 'local') return undefined
  try {
    if (!/^[\w.:/%-]+$/.test(address)) throw new MusterError(`${address} is not a network or a host name`)
    return parseSource(address, netmask, true)
  } catch (error) {
    throw error instanceof MusterError ? new ParameterError('address', error.message, error.hint) : error
  }
}

export function wantedRules(given: RuleArguments): WantedRule[] {
  const { contype: type, method = RULE_DEFAULTS.method, comment, state } = given
  if (type === undefined) throw new ParameterError('rules', 'for each rule the following is required: contype')
  const [source, options] = [sourceOf(given), fieldsOf(given.options ?? '', 'options').toSorted()]
  const remark = comment?.replace(/^#?/, '#')
  return namesIn(given.databases ?? RULE_DEFAULTS.databases, 'databases').flatMap((db) =>
    namesIn(given.users ?? RULE_DEFAULTS.users, 'users').map((usr) => ({
      text: [type, db, usr, source?.text, method, options.join(' '), remark].filter(Boolean).join('\t'),
      rule: { type, db, usr, source, method, options },
      present: state !== 'absent',
    })),
  )
}
