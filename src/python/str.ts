import { MusterError } from '../core/errors.ts'
import { characters } from './text.ts'

export function capitalize(text: string): string {
  const [first = ''] = text
  const [head = '', ...tail] = first.toUpperCase()
  return head + (tail.join('') + text.slice(first.length)).toLowerCase()
}

export function strip(text: string, chars?: string, side?: 'start' | 'end'): string {
  if (chars === undefined) return side === 'start' ? text.trimStart() : side === 'end' ? text.trimEnd() : text.trim()
  const all = [...text]
  const kept = (character: string) => !chars.includes(character)
  if (!all.some(kept)) return ''
  return all
    .slice(side === 'end' ? 0 : all.findIndex(kept), side === 'start' ? undefined : all.findLastIndex(kept) + 1)
    .join('')
}

/** At white space if there is no separator. A negative `most` means no limit. */
export function split(text: string, separator: string | undefined, most = -1): string[] {
  if (separator === '') {
    throw new MusterError('the separator is empty', { hint: 'For the characters of a text, use "| list".' })
  }
  if (separator !== undefined) {
    const parts = text.split(separator)
    return most < 0 || parts.length <= most ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)]
  }
  const words: string[] = []
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    if (words.length === most) return [...words, text.slice(index)]
    words.push(word)
  }
  return words
}

export const reversed = (text: string): string => [...text].reverse().join('')

export function splitFromEnd(text: string, separator: string | undefined, most: number): string[] {
  return split(reversed(text), separator && reversed(separator), most)
    .map(reversed)
    .reverse()
}

/** A negative `count` replaces them all. */
export function replace(text: string, old: string, fresh: string, count = -1): string {
  if (old !== '') return split(text, old, count).join(fresh)
  return [...text, ''].map((character, index) => (count < 0 || index < count ? fresh : '') + character).join('')
}

export function center(text: string, width: number, fill = ' '): string {
  const room = Math.max(0, width - characters(text).length)
  const before = Math.floor(room / 2) + (room & width & 1)
  return fill.repeat(before) + text + fill.repeat(room - before)
}
