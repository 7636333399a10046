import type { Dict } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { Sql } from '../sql.ts'
import { identifier, sql } from './sql.ts'

const ITEM = /'(?:[^'\\]|'')*'|"(?:[^"]|"")+"|-?[\w.]+/g
const LIST = new RegExp(`^\\s*(?:${ITEM.source})\\s*(?:,\\s*(?:${ITEM.source})\\s*)*$`)

function unquoted(item: string): string {
  const [quote = ''] = /^['"]/.exec(item) ?? []
  return quote ? item.slice(1, -1).replaceAll(quote + quote, quote) : item.toLowerCase()
}

/** The values in a list as SQL writes it, or `undefined` for any other text. */
const itemsOf = (text: string) => (LIST.test(text) ? text.match(ITEM)?.map(unquoted) : undefined)

/** The server keeps the items of some settings, such as search_path, in double quotes. */
const holds = (stored: string, items: readonly string[]) =>
  stored === items.join(', ') || itemsOf(stored)?.join('\0') === items.join('\0')

export interface WantedSettings {
  readonly configuration: Dict | undefined
  readonly quote_configuration_values: boolean
  readonly reset_unspecified_configuration: boolean
}

/** The statements that take a role's own settings from `found`, each as `name=value`, to those that are wanted. */
export function settingChanges(role: Sql, wanted: WantedSettings, found: readonly string[]): Sql[] {
  const stored = new Map(found.map((pair) => [pair.split('=', 1).join().toLowerCase(), pair.replace(/^[^=]*=/, '')]))
  const settings = [...(wanted.configuration ?? [])].map(([name, value]) => [toText(name), toText(value)] as const)
  const unwanted = [...stored.keys()].filter((name) => !settings.some(([each]) => each.toLowerCase() === name))
  const resets = wanted.reset_unspecified_configuration ? unwanted : []
  const sets = settings.flatMap(([name, value]) => {
    const items = wanted.quote_configuration_values ? [value] : itemsOf(value)
    if (!items) {
      const hint = `With quote_configuration_values: false, write words, numbers, 'texts' or "names", between commas.`
      throw new ParameterError('configuration', `the value of ${name} is not a list of values`, hint)
    }
    const current = stored.get(name.toLowerCase())
    if (current !== undefined && holds(current, items)) return []
    return [sql`SET ${identifier(name)} TO ${wanted.quote_configuration_values ? value : new Sql(value)}`]
  })
  return [...resets.map((name) => sql`RESET ${identifier(name)}`), ...sets].map(
    (each) => sql`ALTER ROLE ${role} ${each}`,
  )
}
