import { stripVTControlCharacters } from 'node:util'

const PRINTABLE_ASCII = /^[ -~]*$/

/** The cells that text takes on a terminal. Measuring by grapheme is slow, and most text needs none of it. */
export function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text)
  if (PRINTABLE_ASCII.test(bare)) return bare.length
  const { default: stringWidth }: typeof import('string-width') = require('string-width')
  return stringWidth(bare)
}
