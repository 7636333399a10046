import { unicodeEscape } from '../python/json.ts'

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g

/** Spells out every character that could drive a terminal. Valid JSON stays valid, with the same meaning. */
export function inert(text: string): string {
  return text.replace(CONTROL, unicodeEscape)
}
