/** A pattern for names, not paths: `*`, `?` and `[...]` match any character, a slash or a leading dot included. */
export function wildcard(pattern: string): RegExp {
  const source = pattern.replace(/\[(!?)([^\]]+)\]|[^\w\s]/g, (piece, negated?: string, set?: string) => {
    if (set !== undefined) return `[${negated ? '^' : ''}${set.replace(/[\\^[]/g, '\\$&')}]`
    return { '*': '.*', '?': '.' }[piece] ?? `\\${piece}`
  })
  return new RegExp(`^${source}$`, 's')
}

export const hasWildcard = (text: string): boolean => /[*?[]/.test(text)
