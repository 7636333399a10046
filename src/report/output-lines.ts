import { stripVTControlCharacters } from 'node:util'
import { maskText } from './mask.ts'
import { safe } from './scrub.ts'

/** A command's output as lines that are safe to print, with no colours. Of a progress bar, only its last state is kept. */
export function printableLines(text: string): string[] {
  // Masked again once the colours are gone, since `grep --color` can put them inside a secret.
  const lines = maskText(stripVTControlCharacters(maskText(text)))
    .replace(/\n$/, '')
    .split('\n')
  return lines.map((line) => safe(line.split('\r').findLast(Boolean) ?? ''))
}
