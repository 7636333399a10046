import { MusterError } from '../../../../core/errors.ts'

/** SQL code. Values get into it only through `sql` and `identifier`, which quote them. */
export class Sql {
  readonly text: string

  /** For code that muster wrote. Never for data. */
  constructor(text: string) {
    this.text = text
  }
}

/** What the quoting below relies on, whatever the server's own settings: a backslash escapes, and text is UTF-8. */
export const SESSION = new Sql("SET NAMES utf8mb4; SET SESSION sql_mode = ''")

const ESCAPES: Readonly<Record<string, string>> = { '\0': '\\0', '\n': '\\n', '\r': '\\r', '\\': '\\\\', "'": "''" }

type Part = string | number | Sql | false | undefined

function spell(part: Part): string {
  if (part === undefined || part === false) return ''
  if (part instanceof Sql) return part.text
  return typeof part === 'number' ? String(part) : `'${part.replace(/[\0\n\r\\']/g, (each) => ESCAPES[each] ?? each)}'`
}

export function sql(code: TemplateStringsArray, ...parts: Part[]): Sql {
  return new Sql(
    code
      .map((piece, index) => piece + spell(parts[index]))
      .join('')
      .trim(),
  )
}

export const joined = (parts: readonly Part[], separator = ', '): Sql =>
  new Sql(parts.map(spell).filter(Boolean).join(separator))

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
