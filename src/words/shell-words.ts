import { MusterError } from '../core/errors.ts'
import { keepDerived } from '../secrets/derived-secrets.ts'

/** Python's `shlex.split`: words as a POSIX shell would see them, with nothing expanded. */
export function splitWords(text: string, { comments = false }: { comments?: boolean } = {}): string[] {
  const words: string[] = []
  let word: string | undefined
  let quote: string | undefined
  const add = (piece: string) => {
    word = (word ?? '') + piece
  }
  const finish = () => {
    if (word !== undefined) words.push(word)
    word = undefined
  }

  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at)
    if (character === quote) quote = undefined
    else if (character === '\\' && quote !== "'") {
      const next = text[++at]
      if (next === undefined) throw new MusterError('The text ends in a backslash that escapes nothing')
      add(quote && next !== quote && next !== '\\' ? `\\${next}` : next)
    } else if (quote) add(character)
    else if (character === '"' || character === "'") {
      quote = character
      add('')
    } else if (comments && character === '#') {
      while (at < text.length && text[at] !== '\n') at++
      finish()
    } else if (' \t\r\n'.includes(character)) finish()
    else add(character)
  }
  if (quote) throw new MusterError(`A ${quote} quote is never closed`, { hint: `Close it, or write \\${quote}.` })
  finish()
  // Modules give these words back in `cmd` and in messages.
  keepDerived([text], () => words)
  return words
}

/** Python's `shlex.quote`. */
export const quoteWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`
