import type { Dict, Value } from '../core/value.ts'
import { toText } from '../python/text.ts'
import { anyShredded, isShred, shredsOf } from '../secrets/derived-secrets.ts'
import { isEncodedKey, PRIVATE_KEY } from '../secrets/key-text.ts'
import { findSecrets, isFieldName, type SecretKind } from '../secrets/secrets.ts'

const MASK = '********'
const URL_PASSWORD = /(\b[a-z][a-z0-9+.-]{0,15}:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/gi
/** Keys whose values are credentials even where muster never used them, as in a dump of `hostvars`. */
const SECRET_KEY = /^(ansible_(\w+_)?pass(word)?|(aws_|ec2_)?(secret_(access_)?key|se(ssion|curity)_token))$/i
const RESULT_KEY = /^(changed|failed|skipped|unreachable|results|item|invocation|ansible_facts|std(out|err)(_lines)?)$/

interface Span {
  readonly start: number
  readonly end: number
}

const passwordSpan = ({ index, 0: whole, 1: before = '' }: RegExpExecArray): Span => ({
  start: index + before.length,
  end: index + whole.length,
})

function maskSpans(text: string, spans: Span[]): string {
  let masked = ''
  let reached = 0
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    // Secrets that touch share one mask.
    if (start > reached || reached === 0) masked += text.slice(reached, start) + MASK
    reached = Math.max(reached, end)
  }
  return masked + text.slice(reached)
}

export function maskText(text: string, upTo: SecretKind = 'vault'): string {
  if (isEncodedKey(text)) return MASK
  const keyless = text.replace(PRIVATE_KEY, '(private key hidden)')
  // Both are found before either is replaced, since each may be a part of the other.
  const passwords = keyless.includes('@') ? Array.from(keyless.matchAll(URL_PASSWORD), passwordSpan) : []
  return maskSpans(keyless, [...findSecrets(keyless, upTo), ...passwords])
}

export function maskValue(value: Value, upTo: SecretKind = 'vault'): Value {
  if (typeof value === 'string') return maskText(value, upTo)
  if (Array.isArray(value)) return maskList(value, upTo)
  if (value instanceof Map) return maskDict(value, upTo)
  if (value === null || typeof value === 'boolean') return value
  return findSecrets(toText(value), upTo).length > 0 ? MASK : value
}

/** Gives each masked name as it is the first time, and then with a number: `********`, `******** (2)`. */
export function numbering(): (masked: string) => string {
  const counts = new Map<string, number>()
  return (masked) => {
    const count = (counts.get(masked) ?? 0) + 1
    counts.set(masked, count)
    return count === 1 ? masked : `${masked} (${count})`
  }
}

/** Programs read a task's result by its keys, so those stay even if a vault holds a word such as "changed". */
function maskResultKey(key: Value, upTo: SecretKind): Value {
  const masked = maskValue(key, upTo)
  if (masked === key || typeof key !== 'string') return masked
  return RESULT_KEY.test(key) || (isFieldName(key) && masked !== MASK) ? key : masked
}

function maskDict(dict: Dict, upTo: SecretKind): Dict {
  const masked: Dict = new Map()
  let numbered: ReturnType<typeof numbering> | undefined
  const maskKey = typeof dict.get('changed') === 'boolean' ? maskResultKey : maskValue
  for (const [key, item] of dict) {
    let shown = maskKey(key, upTo)
    if (shown !== key && typeof shown === 'string') {
      const alike = shown
      numbered ??= numbering()
      do shown = numbered(alike)
      while (dict.has(shown))
    }
    masked.set(shown, typeof key === 'string' && SECRET_KEY.test(key) ? MASK : maskValue(item, upTo))
  }
  return masked
}

function maskShreds(item: Value): Value {
  if (Array.isArray(item)) return item.map(maskShreds)
  return (typeof item === 'string' || typeof item === 'number') && isShred(`${item}`) ? MASK : item
}

/** A secret may be spread over a list: a private key in `stdout_lines`, or the characters of a password. */
function maskList(given: Value[], upTo: SecretKind): Value[] {
  const list = anyShredded() && findSecrets(shredsOf(given), upTo).length > 0 ? given.map(maskShreds) : given
  let inKey = false
  return list.map((item) => {
    if (typeof item !== 'string') return maskValue(item, upTo)
    const hidden = inKey
    const [, edge] = [...item.matchAll(/-----(BEGIN|END) [A-Z0-9 ]*PRIVATE KEY/g)].at(-1) ?? []
    if (edge) inKey = edge === 'BEGIN'
    return hidden ? MASK : maskText(item, upTo)
  })
}
