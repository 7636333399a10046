/** SQL code. Values get into it only through a dialect's `sql` and `identifier`, which quote them. */
export class Sql {
  readonly text: string

  /** For code that muster wrote. Never for data. */
  constructor(text: string) {
    this.text = text
  }
}

/** Text becomes a literal, and `undefined` or `false` becomes nothing. */
type Part = string | number | Sql | false | undefined

/** The `sql` template and `joined`, for a server that takes text as `literal` writes it. */
export function dialect(literal: (text: string) => string) {
  function spell(part: Part): string {
    if (part === undefined || part === false) return ''
    if (part instanceof Sql) return part.text
    return typeof part === 'number' ? String(part) : literal(part)
  }
  const fill = (code: readonly string[], parts: Part[]) => code.map((piece, index) => piece + spell(parts[index]))
  return {
    sql: (code: TemplateStringsArray, ...parts: Part[]): Sql => new Sql(fill(code, parts).join('').trim()),
    joined: (parts: readonly Part[], separator = ', '): Sql =>
      new Sql(parts.map(spell).filter(Boolean).join(separator)),
  }
}
