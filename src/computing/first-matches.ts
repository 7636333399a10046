/** Matches from the start of the text on. To give more than one, `regex` must be global. */
export function firstMatches(regex: RegExp, text: string, most: number): RegExpExecArray[] {
  regex.lastIndex = 0
  if (most === 1) {
    const found = regex.exec(text)
    return found ? [found] : []
  }
  const matches: RegExpExecArray[] = []
  for (const found of text.matchAll(regex)) if (matches.push(found) === most) break
  return matches
}
