import { MusterError } from '../../../../core/errors.ts'
import { asNumber, type Dict } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { dialect, Sql } from '../sql.ts'

/** What the quoting below relies on, whatever the server's own settings: a backslash escapes, and text is UTF-8. */
export const SESSION = new Sql("SET NAMES utf8mb4; SET SESSION sql_mode = ''")

const ESCAPES: Readonly<Record<string, string>> = { '\0': '\\0', '\n': '\\n', '\r': '\\r', '\\': '\\\\', "'": "''" }

export const { sql, joined } = dialect((text) => `'${text.replace(/[\0\n\r\\']/g, (each) => ESCAPES[each] ?? each)}'`)

/** The name of a database, a table or a column. */
export function identifier(name: string): Sql {
  if (/^$|[\0\n\r]/.test(name)) throw new MusterError(`${JSON.stringify(name)} cannot be a name in MySQL`)
  return new Sql(`\`${name.replaceAll('`', '``')}\``)
}

/** Words that cannot be quoted, such as a privilege. */
export function keyword(words: string): Sql {
  if (!/^\w+( \w+)*$/.test(words)) throw new MusterError(`${JSON.stringify(words)} is not a word that MySQL knows`)
  return new Sql(words)
}

export const sessionSettings = (variables: Dict | undefined): Sql[] =>
  [...(variables ?? [])].map(([name, value]) => {
    const setting = typeof value === 'boolean' ? Number(value) : (asNumber(value) ?? toText(value))
    return sql`SET SESSION ${keyword(toText(name))} = ${setting}`
  })
