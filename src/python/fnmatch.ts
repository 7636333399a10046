// A `]` that comes first in a set is one of its members.
const PIECE = /\[(?:!(.[^\]]*)|([^!][^\]]*))\]|\*+|./gsu

const codePoint = (character: string) => character.codePointAt(0) ?? 0
const literal = (character: string) => `\\u{${codePoint(character).toString(16)}}`

/** A range that runs backwards holds nothing. */
const members = (set: string) =>
  set.replace(/(.)(?:-(.))?/gsu, (_, first: string, last: string = first) =>
    codePoint(first) > codePoint(last) ? '' : `${literal(first)}-${literal(last)}`,
  )

/** A pattern for names, not paths: `*`, `?` and `[...]` match any character, a slash or a leading dot included. */
export function wildcard(pattern: string): RegExp {
  const source = pattern.replace(PIECE, (piece, outside?: string, inside?: string) => {
    if (outside !== undefined) return `[^${members(outside)}]`
    if (inside !== undefined) return `[${members(inside)}]`
    if (piece.startsWith('*')) return '*'
    return piece === '?' ? '.' : literal(piece)
  })
  // The first fit of what lies between two stars is as good as any, and a lookahead never goes back to try another.
  let group = 0
  const steady = source.replace(/\*([^*]*)(?=\*)|\*/g, (_, between?: string) =>
    between === undefined ? '.*' : `(?=(.*?${between}))\\${++group}`,
  )
  return new RegExp(`^${steady}$`, 'su')
}

/** The same with only `*` and `?`, where brackets are plain text. */
export const simpleWildcard = (pattern: string): RegExp => wildcard(pattern.replaceAll('[', '[[]'))

export const hasWildcard = (text: string): boolean => /[*?[]/.test(text)
