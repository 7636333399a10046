import { isDeepStrictEqual } from 'node:util'
import { MusterError } from '../../../../core/errors.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { type Arguments, listOf, oneOf, path, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { refuseDirectory } from '../../files/edit.ts'
import { quietly, withFields } from '../../shared/decisions.ts'
import { observeFile, textOf } from '../../shared/observe-path.ts'
import { backupParam, ensureContent } from '../../shared/write-file.ts'
import { column, missing, warnOfUnused } from '../parameters.ts'
import {
  evenControl,
  faultOfControl,
  type Line,
  lineOf,
  parseService,
  type Rule,
  serviceText,
  tokensOf,
} from './service-file.ts'

const ruleType = () => oneOf(...['auth', 'account', 'password', 'session'].flatMap((type) => [type, `-${type}`]))

function readModuleArguments(item: string, name: string): string[] {
  const tokens = tokensOf(item.replace(/\s+/g, ' ').replace(/ = /g, '='))
  const broken = tokens.find((token) => /#|\\$|^\[(?!.*\]$)/.test(token))
  if (broken === undefined) return tokens
  const hint = 'A #, an open [ or a last \\ would change how PAM reads the file. To keep a comma, give a list.'
  throw new ParameterError(name, `"${broken}" cannot be an argument of a PAM module`, hint)
}

const params = {
  name: text().required().describe('The service, such as `sshd`.'),
  path: path().default('/etc/pam.d'),
  type: ruleType().required(),
  control: text().required().map(evenControl),
  module_path: text().required().describe('With `type` and `control`, it picks the rules to work on.'),
  state: oneOf('updated', 'before', 'after', 'args_present', 'args_absent', 'absent').default('updated'),
  new_type: ruleType(),
  new_control: text().map((given, name) => {
    const control = evenControl(given)
    const fault = control && faultOfControl(control)
    if (fault) throw new ParameterError(name, `the control ${control} is not valid`, fault)
    return control || undefined
  }),
  new_module_path: column().unsetIfEmpty(),
  module_arguments: listOf(text().map(readModuleArguments))
    .map((items) => items.flat())
    .describe("With `updated`, all of the rule's arguments. With `args_present`, a `key=value` replaces that key's."),
  backup: backupParam,
}
type Wanted = Arguments<typeof params>

interface Edit {
  readonly lines: readonly Line[]
  /** How many rules were added, changed or removed. */
  readonly count: number
}

const isRule = (line: Line | undefined, { type, control, module }: Omit<Rule, 'args'>) =>
  line?.rule?.type === type && line.rule.control === control && line.rule.module === module

const isPicked = (line: Line, { type, control, module_path }: Wanted) =>
  isRule(line, { type, control, module: module_path })

function newRule({ state, new_type, new_control, new_module_path, module_arguments = [] }: Wanted): Rule {
  if (new_type && new_control && new_module_path) {
    return { type: new_type, control: new_control, module: new_module_path, args: module_arguments }
  }
  throw new ParameterError('state', `new_type, new_control and new_module_path are needed with state: ${state}`)
}

/** Puts a rule beside each picked one, unless it is there. A comment stays with the rule that it stands above. */
function insert(lines: readonly Line[], wanted: Wanted): Edit {
  const rule = newRule(wanted)
  const statements = lines.filter(({ statement }) => statement !== '')
  const places = statements.flatMap((line, index) => {
    const neighbour = statements[wanted.state === 'before' ? index - 1 : index + 1]
    if (!isPicked(line, wanted) || isRule(neighbour, rule) || isRule(line, rule)) return []
    const above = wanted.state === 'before' ? neighbour : line
    return [above ? lines.indexOf(above) + 1 : lines.indexOf(line)]
  })
  return { lines: places.reduceRight((all, at) => all.toSpliced(at, 0, lineOf(rule)), lines), count: places.length }
}

const keyOf = (argument: string) => /^\[?([^=]+)=/.exec(argument)?.[1]

function withArgument(args: readonly string[], argument: string): readonly string[] {
  if (args.includes(argument)) return args
  const isRival = (other: string) => keyOf(other) !== undefined && keyOf(other) === keyOf(argument)
  return args.some(isRival) ? args.map((other) => (isRival(other) ? argument : other)) : [...args, argument]
}

function revised(rule: Rule, wanted: Wanted): Rule {
  const { state, module_arguments: given } = wanted
  if (state === 'args_present') return { ...rule, args: (given ?? []).reduce(withArgument, rule.args) }
  if (state === 'args_absent') return { ...rule, args: rule.args.filter((argument) => !given?.includes(argument)) }
  const { new_type: type = rule.type, new_control: control = rule.control } = wanted
  return { type, control, module: wanted.new_module_path ?? rule.module, args: given ?? rule.args }
}

function edit(lines: readonly Line[], wanted: Wanted): Edit {
  const { state } = wanted
  if (state === 'before' || state === 'after') return insert(lines, wanted)
  if (state.startsWith('args_') && !wanted.module_arguments) throw missing('module_arguments', `with state: ${state}`)
  const after = lines.map((line) => {
    if (!line.rule || !isPicked(line, wanted)) return line
    if (state === 'absent') return undefined
    const rule = revised(line.rule, wanted)
    return isDeepStrictEqual(rule, line.rule) ? line : lineOf(rule, line.comment)
  })
  const count = after.filter((line, index) => line !== lines[index]).length
  return { lines: after.filter((line) => line !== undefined), count }
}

export const pamd = hostModule({
  name: 'pamd',
  collections: ['community.general'],
  summary: 'Add, change or remove rules of a PAM service.',
  notes: [
    'Other lines and comments stay as they are, and no line is added to say when the file was edited.',
    '`before` and `after` leave a neighbour alone that has the new type, control and module, whatever its arguments.',
    'A jump such as `[success=1]` counts rules, and is not adjusted when one is added or removed.',
  ],
  params,

  observe(host, wanted) {
    const { state, path: folder, name } = wanted
    if (state === 'absent' || state.startsWith('args_')) {
      warnOfUnused(host, wanted, ['new_type', 'new_control', 'new_module_path'], `with state: ${state}`)
    }
    if (state === 'absent') warnOfUnused(host, wanted, ['module_arguments'], 'with state: absent')
    return observeFile(host, name.startsWith('/') ? name : `${folder.replace(/\/$/, '')}/${name}`)
  },

  decide(wanted, file) {
    refuseDirectory(file)
    if (!file.status) throw new MusterError(`the PAM service file ${file.path} does not exist`)
    const { lines, count } = edit(parseService(textOf(file)), wanted)
    const written = ensureContent(file, serviceText(lines), { backup: wanted.backup, backupKey: 'backupdest' })
    return withFields(quietly(written, 'backupdest'), { change_count: count, backupdest: '' })
  },
})
