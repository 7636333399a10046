import { escapeRegex } from '../core/python/regex.ts'
import { type SecretKind, secrets } from '../core/secrets.ts'
import { Opaque, type Value } from '../core/value.ts'

const MASK = '********'
const PRIVATE_KEY = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|.*)/gs
const URL_PASSWORD = /(\b[a-z][a-z0-9+.-]{0,15}:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/gi
/** `-----BEGIN ` in base64, as `slurp` returns a key. */
const ENCODED_PEM = 'LS0tLS1CRUdJTi'
/** Keys whose values are credentials even where muster never used them, as in a dump of `hostvars`. */
const SECRET_KEY = /^(ansible_(\w+_)?pass(word)?|(aws_|ec2_)?(secret_(access_)?key|se(ssion|curity)_token))$/i

/** The ways in which a secret turns up in output: whole, line by line, quoted for a shell or JSON, and encoded. */
function spellingsOf(secret: string): string[] {
  const lines = secret.includes('\n')
    ? secret
        .split('\n')
        .map((line) => line.trim())
        .filter((line) => line.length >= 8)
    : []
  const encoded = [secret, `${secret}\n`].map((text) => Buffer.from(text).toString('base64'))
  const quoted = [JSON.stringify(secret).slice(1, -1), secret.replaceAll("'", `'"'"'`), secret.replaceAll("'", `'\\''`)]
  return [
    secret,
    ...lines,
    ...quoted,
    ...encoded,
    encodeURI(secret.toWellFormed()),
    encodeURIComponent(secret.toWellFormed()),
  ]
}

let built = { count: 0, patterns: new Map<SecretKind, RegExp | undefined>() }

/** `vault` matches every secret, and `credential` only those that not even `debug` may show. */
function patternFor(upTo: SecretKind): RegExp | undefined {
  const known = secrets()
  const count = known.size + [...known.values()].filter((kind) => kind === 'credential').length
  if (built.count !== count) built = { count, patterns: new Map() }
  if (!built.patterns.has(upTo)) {
    const hidden = [...known].filter(([, kind]) => upTo === 'vault' || kind === 'credential')
    const texts = [...new Set(hidden.flatMap(([secret]) => spellingsOf(secret)))].sort((a, b) => b.length - a.length)
    const source = texts.map(escapeRegex).join('|')
    built.patterns.set(upTo, source ? new RegExp(source, 'g') : undefined)
  }
  return built.patterns.get(upTo)
}

export function maskText(text: string, upTo: SecretKind = 'vault'): string {
  if (text.startsWith(ENCODED_PEM) && Buffer.from(text.slice(0, 80), 'base64').includes('PRIVATE KEY')) return MASK
  const pattern = patternFor(upTo)
  const bare = text.replace(PRIVATE_KEY, '(private key hidden)').replace(URL_PASSWORD, `$1${MASK}`)
  return pattern ? bare.replace(pattern, MASK) : bare
}

export function maskValue(value: Value, upTo: SecretKind = 'vault'): Value {
  if (typeof value === 'string') return maskText(value, upTo)
  if (typeof value === 'number' || value instanceof Opaque) {
    return secrets().has(String(value)) && upTo === 'vault' ? MASK : value
  }
  if (Array.isArray(value)) return maskList(value, upTo)
  if (!(value instanceof Map)) return value
  const masked = (key: Value, item: Value) =>
    typeof key === 'string' && SECRET_KEY.test(key) ? MASK : maskValue(item, upTo)
  return new Map([...value].map(([key, item]) => [key, masked(key, item)]))
}

/** A private key may be spread over a list, as in `stdout_lines`. */
function maskList(list: Value[], upTo: SecretKind): Value[] {
  let inKey = false
  return list.map((item) => {
    if (typeof item !== 'string') return maskValue(item, upTo)
    const hidden = inKey
    const [, edge] = [...item.matchAll(/-----(BEGIN|END) [A-Z0-9 ]*PRIVATE KEY/g)].at(-1) ?? []
    if (edge) inKey = edge === 'BEGIN'
    return hidden ? MASK : maskText(item, upTo)
  })
}
