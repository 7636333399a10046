/** The lines of a program's output that are not empty. */
export const rowsOf = (text: string): string[] => text.split('\n').filter(Boolean)

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean)

/** Lines such as `key=value`, trimmed. Of several with one key, the last counts. */
export function pairsOf(text: string, separator = '='): Map<string, string> {
  const pairs = new Map<string, string>()
  for (const row of rowsOf(text)) {
    const at = row.indexOf(separator)
    if (at > 0) pairs.set(row.slice(0, at).trim(), row.slice(at + separator.length).trim())
  }
  return pairs
}
