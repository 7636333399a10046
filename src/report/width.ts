import { stripVTControlCharacters } from 'node:util'
import stringWidth from 'string-width'

const PRINTABLE_ASCII = /^[ -~]*$/

/** The cells that text takes on a terminal. Measuring by grapheme is slow, and most text needs none of it. */
export function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text)
  return PRINTABLE_ASCII.test(bare) ? bare.length : stringWidth(bare)
}
