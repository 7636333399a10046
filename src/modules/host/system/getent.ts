import { option, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Value } from '../../../core/value.ts'
import { failureOf } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { rowsOf, wordsOf } from '../shared/program-output.ts'

const NO_SUCH_KEY = 2
const WITH_COLONS = ['passwd', 'shadow', 'group', 'gshadow']

/** Each row under its first field. Where several rows share one, it has the list of them. */
function entriesOf(rows: readonly string[][]): Map<string, Value> {
  const byKey = new Map<string, string[][]>()
  for (const [key = '', ...fields] of rows) byKey.set(key, [...(byKey.get(key) ?? []), fields])
  return new Map([...byKey].map(([key, found]) => [key, found.length > 1 ? found : (found[0] ?? [])]))
}

export const getent = hostModule({
  name: 'getent',
  summary: 'Read a system database, such as `passwd`, into the fact `getent_DATABASE`.',
  effect: 'sets-facts',
  params: {
    database: text().required(),
    key: text().describe('By default, every entry.'),
    service: text().describe('The one source to ask, such as `files`.'),
    split: text().describe('What divides the fields: a colon for accounts and groups, otherwise blanks.'),
    fail_key: boolean().default(true).describe('Fail if `key` is not there. Otherwise its value is `none`.'),
  },

  observe: (host, { database, key, service }) =>
    host.run(sh`getent ${option('-s', service)} -- ${database} ${key === undefined ? [] : [key]}`),

  decide({ database, key = '', split, fail_key }, answer) {
    if (split === '') throw new ParameterError('split', 'split must not be empty')
    const facts = (entries: Map<string, Value>) => ({ ansible_facts: new Map([[`getent_${database}`, entries]]) })
    if (answer.status === NO_SUCH_KEY) {
      const msg = `${database} has no entry "${key}"`
      if (fail_key) throw new MusterError(msg, { hint: 'To go on without it, add fail_key: false.' })
      return unchanged({ msg, ...facts(new Map([[key, null]])) })
    }
    if (answer.status !== 0) throw failureOf(answer)
    const separator = split ?? (WITH_COLONS.includes(database) ? ':' : undefined)
    const rows = rowsOf(answer.stdout.toString()).map((row) => (separator ? row.split(separator) : wordsOf(row)))
    return unchanged(facts(entriesOf(rows)))
  },
})
