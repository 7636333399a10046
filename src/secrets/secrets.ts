import { type Raw, type RawDict, Sealed, Template } from '../core/value.ts'
import { growthOf } from '../core/versions.ts'
import { unicodeEscape } from '../python/json.ts'
import { repr, toText } from '../python/text.ts'
import type { PlainWords } from './plain-words.ts'
import { type Match, SHORTEST_INDEXED, TextIndex } from './text-index.ts'

/**
 * `credential` is never shown. `vault` is shown only where the author asks for it by name,
 * in a `debug` task on the terminal.
 */
export type SecretKind = 'credential' | 'vault'

export interface Secret {
  readonly kind: SecretKind
  /** It counts only where no other digit touches it. */
  readonly isNumber?: boolean
  /** For a derived secret, the words beside the secret that went into it. Decoding may bring them back. */
  readonly plainWords?: PlainWords
}

// Masking anything shorter would blank out half of all output and tell readers what it was.
export const SHORTEST = SHORTEST_INDEXED
/** A shorter line of a secret, such as `server {`, is too often a line of something else. */
const SHORTEST_LINE = 8
/** A longer secret is a file, which is not worth the memory of its encodings. */
const LONGEST_ENCODED = 65_536
// The stand-in credentials that emulators take. They guard nothing, and are common words.
const PLACEHOLDERS = new Set(['test', 'testing', 'dummy', 'fake', 'mock'])

// One list for the process: a secret must be masked wherever it turns up, whoever learnt it.
const given = new Map<string, SecretKind>()
const index = new TextIndex<Secret>()

/**
 * The texts that were given to muster as secrets. Stacks store a hash that leaves out just these,
 * so numbers, keys and what was derived must stay out of it.
 */
export const secrets = (): ReadonlyMap<string, SecretKind> => given

let filed = 0

/** It rises whenever more is masked. */
export const secretsFiled = (): number => filed

export const anySecrets = (): boolean => !index.isEmpty

export const isDigit = (character = ''): boolean => character >= '0' && character <= '9'

/** `vault` finds every secret, and `credential` only those that not even `debug` may show. */
export function findSecrets(text: string, upTo: SecretKind = 'vault'): Match<Secret>[] {
  return index.find(text, ({ start, end, entry }) => {
    if (upTo === 'credential' && entry.kind === 'vault') return false
    return !entry.isNumber || !(isDigit(text[start - 1]) || isDigit(text[end]))
  })
}

/** Where a secret may have begun whose end is yet to come. */
export const unfinishedSecretFrom = (text: string): number => index.unfinishedFrom(text)

/** Whether any part of the text is a secret, or was derived from one. */
export const holdsSecret = (text: string): boolean => findSecrets(text).length > 0

const isWorthMasking = (text: string) => text.length >= SHORTEST && !PLACEHOLDERS.has(text)

const covers = (known: Secret, secret: Secret) =>
  (known.kind === 'credential' || secret.kind === 'vault') && (!known.isNumber || secret.isNumber)

function file(spellings: readonly string[], secret: Secret): void {
  for (const spelling of new Set(spellings)) {
    const entries = index.entriesOf(spelling)
    if (entries.some((known) => covers(known, secret))) continue
    entries.unshift(secret)
    filed++
  }
}

/** As messages and commands quote it: for JSON, Python and a shell. */
function quotings(text: string): string[] {
  if (!/[^ -~]|["'\\]/.test(text) || text.length > LONGEST_ENCODED) return [text]
  const json = JSON.stringify(text).slice(1, -1)
  const forShell = [`'"'"'`, `'\\''`].map((quote) => text.replaceAll("'", quote))
  return [text, json, json.replace(/[^ -~]/g, unicodeEscape), repr(text).slice(1, -1), ...forShell]
}

/** As a host or a web server may give it back. */
function encodings(text: string): string[] {
  if (text.length > LONGEST_ENCODED) return []
  const base64 = [text, `${text}\n`].map((each) => Buffer.from(each).toString('base64'))
  return [...base64, encodeURI(text.toWellFormed()), encodeURIComponent(text.toWellFormed())]
}

function maskWithLines(text: string, kind: SecretKind): void {
  if (!isWorthMasking(text)) return
  file([...quotings(text), ...encodings(text)], { kind })
  if (!text.includes('\n')) return
  for (const line of text.split('\n')) if (line.trim().length >= SHORTEST_LINE) file([line.trim()], { kind })
}

export function keepSecret(text: string, kind: SecretKind = 'credential'): void {
  const secret = text.trim()
  if (!isWorthMasking(secret) || given.get(secret) === kind || given.get(secret) === 'credential') return
  given.set(secret, kind)
  maskWithLines(secret, kind)
}

/** Masks a part of a text wherever it stands, without adding it to `secrets()`. */
export function maskPiece(text: string, secret: Secret): void {
  if (isWorthMasking(text)) file(quotings(text), { ...secret })
}

/** As `maskPiece`, for a whole value. One that reads as a number is masked as a number, whatever its sign. */
export function maskAlso(text: string, secret: Secret): void {
  const [, number] = /^-?(\d+(?:\.\d+)?)$/.exec(text.trim()) ?? []
  if (number === undefined) maskPiece(text.trim(), secret)
  else if (number.replace(/\.0$|\./, '').length >= SHORTEST) file([number], { ...secret, isNumber: true })
}

/** A key such as `password`, `Name` or `DB_HOST` names a value. Any other may be the secret itself. */
export const isFieldName = (key: string): boolean => /^(?:[A-Z]?[a-z_.-]+|[A-Z_]+)$/.test(key)

const JINJA_TAG = /(\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\})/s

/** A template in a vault is never printed as it was written, but its text and its quoted strings are. */
export function keepVaultTemplate(text: string): void {
  for (const [place, part] of text.split(JINJA_TAG).entries()) {
    const quoted = () => Array.from(part.matchAll(/(["'])(.*?)\1/g), ([, , inner = '']) => inner)
    const literals = place % 2 === 0 ? [part] : quoted().filter((inner) => !isFieldName(inner))
    for (const literal of literals) maskWithLines(literal.trim(), 'vault')
  }
}

const keptVersions = new WeakSet<Raw[] | RawDict>()

/** Of what a loop builds up, each version needs only its additions masked. */
function keepVaultItems(whole: Raw[] | RawDict): void {
  const growth = growthOf(whole)
  const data = growth?.earlier && keptVersions.has(growth.earlier) ? growth.added : whole
  for (const item of data.values()) keepVaultValue(item)
  for (const key of data instanceof Map ? data.keys() : []) {
    if (typeof key === 'number' || (typeof key === 'string' && !isFieldName(key))) maskAlso(`${key}`, { kind: 'vault' })
  }
  if (growth) keptVersions.add(whole)
}

/** Masks the texts, numbers and dates in the data as a vault's value is masked, and keys that are not field names. */
export function keepVaultValue(data: Raw): void {
  if (typeof data === 'string') keepSecret(data, 'vault')
  else if (data instanceof Template) keepVaultTemplate(data.text)
  else if (data instanceof Map || Array.isArray(data)) keepVaultItems(data)
  else if (data !== null && typeof data !== 'boolean' && !(data instanceof Sealed)) {
    maskAlso(toText(data), { kind: 'vault' })
  }
}
