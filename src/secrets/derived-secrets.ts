// Text carries no mark of where it came from. So whatever respells text says what went in and what came out,
// and the parts of the outcome that the plain input does not account for become secrets too.

import type { Value } from '../core/value.ts'
import { splitLines } from '../python/text.ts'
import { PlainWords } from './plain-words.ts'
import { findSecrets, holdsSecret, maskAlso, maskPiece, type Secret, type SecretKind, SHORTEST } from './secrets.ts'

/** A word, or one mark of punctuation. */
const TOKEN = /[\p{L}\p{N}]+|\S/gu
const isWord = (token: string) => /^[\p{L}\p{N}]/u.test(token)
const isNumeral = (text: string) => /^\d+$/.test(text)
const tokensOf = (text: string): string[] => text.toLowerCase().match(TOKEN) ?? []

/** Texts taken apart into the secrets that stand in them, and what is between those. */
interface Parts {
  readonly found: { readonly text: string; readonly secret: Secret }[]
  readonly between: string[]
}

function partsOf(texts: readonly string[], upTo?: SecretKind): Parts {
  const parts: Parts = { found: [], between: [] }
  for (const text of texts) {
    let reached = 0
    for (const { start, end, entry } of findSecrets(text, upTo)) {
      parts.between.push(text.slice(reached, start))
      parts.found.push({ text: text.slice(start, end), secret: entry })
      reached = end
    }
    parts.between.push(text.slice(reached))
  }
  return parts
}

/** The secrets that went in more often than they came out. They were dropped, or else respelt. */
function missingFrom(output: Parts, input: Parts): Parts['found'] {
  const counts = new Map<Secret, number>()
  for (const { secret } of output.found) counts.set(secret, (counts.get(secret) ?? 0) + 1)
  return input.found.filter(({ secret }) => {
    const left = counts.get(secret) ?? 0
    counts.set(secret, left - 1)
    return left <= 0
  })
}

/** What can be said of anything that is made from these secrets and this plain text. */
function lineageOf(found: Parts['found'], plain: readonly string[]) {
  const inherited = found.map(({ secret }) => secret.plainWords)
  const plainWords = PlainWords.of(plain.flatMap(tokensOf), inherited)
  const kind: SecretKind = found.some(({ secret }) => secret.kind === 'credential') ? 'credential' : 'vault'
  const secretText = found.map(({ text }) => text.toLowerCase()).join('\n')
  const secretCharacters = new Set(secretText)
  // Punctuation that no secret has is a format's own, such as JSON's brackets.
  const isPlainToken = (token: string) => plainWords.has(token) || (!isWord(token) && !secretCharacters.has(token))
  return {
    derived: { kind, plainWords },
    isPlain: (text: string) => (plainWords.size > 0 ? tokensOf(text).every(isPlainToken) : text.trim() === ''),
    isQuoted: (text: string) => secretText.includes(text.toLowerCase()),
  }
}

const linesIn = ({ between }: Parts) => between.flatMap((text) => text.split('\n').map((line) => line.trim()))

/** Masks only what the output repeats of the secrets. Any other new text is taken for a format's or a message's own. */
function keepQuoted(input: Parts, output: Parts): void {
  const known = new Set(linesIn(input))
  const lines = linesIn(output).filter((line) => line.length >= SHORTEST && !known.has(line))
  if (lines.length === 0) return
  const { derived, isPlain, isQuoted } = lineageOf(input.found, input.between)
  const fromNumber = input.found.some(({ text }) => isNumeral(text))
  for (const line of lines.filter((each) => !isPlain(each))) {
    // A series that starts from a secret number holds it unchanged, and still gives it away.
    if (fromNumber && isNumeral(line)) maskAlso(line, derived)
    for (const text of [line, ...(line.match(TOKEN) ?? [])]) {
      if (text.length >= SHORTEST && !isPlain(text) && isQuoted(text)) maskAlso(text, derived)
    }
  }
}

/** For the message of an error that arose from `sources`, which may quote a piece of them. */
export function keepQuotedIn(message: string, sources: readonly string[]): void {
  const input = partsOf(sources)
  if (input.found.length > 0) keepQuoted(input, partsOf([message]))
}

/** Masks from now on whatever in `made` came from a secret in `sources`. It is asked for only if they hold one. */
export function keepDerived(sources: readonly string[], made: () => readonly string[]): void {
  if (!sources.some(holdsSecret)) return
  const input = partsOf(sources)
  const results = made()
  const output = partsOf(results)
  const missing = missingFrom(output, input)
  if (missing.length === 0) keepQuoted(input, output)
  else keepRespelt(missing, input.between, results, new Set(sources))
}

/** Masks each line of the results that is not made of plain words. */
function keepRespelt(
  missing: Parts['found'],
  plain: readonly string[],
  results: readonly string[],
  unchanged: ReadonlySet<string>,
): void {
  const [only = ''] = results
  if (results.length === 1 && plain.some((text) => text.includes(only))) return
  const { derived, isPlain } = lineageOf(missing, plain)
  // All are judged before any is masked, or one result would be cut up by another that it contains.
  const judged = results
    .filter((result) => !unchanged.has(result))
    .map((result) => ({ result, lines: linesIn(partsOf([result], derived.kind)).filter((line) => !isPlain(line)) }))
  for (const { result, lines } of judged) {
    for (const line of lines) if (line !== result) maskPiece(line, derived)
    if (lines.some((line) => line === result || isShred(line))) maskAlso(result, derived)
  }
  if (judged.some(({ result, lines }) => isShred(result) && lines.length > 0)) keepShreds(results, derived)
}

// `secret | list` gives pieces that are each too short to mask. Such a list is known by what they add up to.
let shredded = false

export const anyShredded = (): boolean => shredded

export const isShred = (text: string): boolean => text.trim().length < SHORTEST

function keepShreds(texts: readonly string[], derived: Secret): void {
  const joined = texts.filter(isShred).join('')
  if (isShred(joined)) return
  shredded = true
  maskPiece(joined.trim(), derived)
}

/** What the short items of a list, and of the lists in it, add up to. */
export const shredsOf = (list: readonly Value[], itemsOf = (each: readonly Value[]) => each): string =>
  itemsOf(list)
    .map((item) => {
      if (Array.isArray(item)) return shredsOf(item, itemsOf)
      return (typeof item === 'string' || typeof item === 'number') && isShred(`${item}`) ? item : ''
    })
    .join('')

/** The lines of a command's output. Those that are cut from a secret are secrets. */
export function outputLines(output: string): string[] {
  const lines = splitLines(output)
  if (lines.length > 1) keepDerived([output], () => lines)
  return lines
}
