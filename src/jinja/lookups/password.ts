import { noteEffect } from '../../computing/guess.ts'
import { isFile, pathFrom } from '../../core/disk.ts'
import { entryOf } from '../../core/entry-of.ts'
import { MusterError, messageOf } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { Random } from '../../python/random.ts'
import { toText } from '../../python/text.ts'
import { writePrivateFile } from '../../secrets/private-file.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { checkLimit } from '../limits.ts'
import { hashPassword, newSalt } from '../password-hash.ts'
import { asText, optional } from '../runtime/convert.ts'
import { takes } from '../runtime/routine.ts'
import { deriving } from '../runtime/secrecy.ts'
import { integerOption, type Lookups, switchOption, withTermOptions } from './lookup.ts'

const [LOWER, UPPER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', '0123456789']
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'

const ALPHABETS: Readonly<Record<string, string>> = {
  ascii_letters: LOWER + UPPER,
  ascii_lowercase: LOWER,
  ascii_uppercase: UPPER,
  digits: DIGITS,
  hexdigits: `${DIGITS}abcdefABCDEF`,
  octdigits: '01234567',
  punctuation: PUNCTUATION,
  whitespace: ' \t\n\r\v\f',
  printable: `${DIGITS}${LOWER}${UPPER}${PUNCTUATION} \t\n\r\v\f`,
}

function alphabetOf(chars: Value): string {
  // In text, two commas in a row stand for the comma itself.
  const names = Array.isArray(chars)
    ? chars.map(toText)
    : [...(toText(chars).includes(',,') ? [','] : []), ...toText(chars).split(',')]
  return names.map((name) => entryOf(ALPHABETS, name) ?? name).join('')
}

function draw(alphabet: string, length: number, random: Random): string[] {
  checkLimit('items in a generated list', length)
  const characters = [...alphabet]
  return Array.from({ length }, () => random.choice(characters))
}

function save(path: string, line: string): void {
  noteEffect()
  try {
    writePrivateFile(path, `${line}\n`)
  } catch (cause) {
    throw new MusterError(`cannot save the password in ${path}: ${messageOf(cause)}`, { cause })
  }
}

const password = takes(
  'length? chars? encrypt? ident? seed?',
  (
    name: string,
    length = 20,
    chars = ['ascii_letters', 'digits', '.,:-_'],
    encrypt,
    ident,
    seed = null,
    { site },
  ): Value[] => {
    if (name === '') {
      throw new MusterError('the password lookup needs a file', { hint: 'Use /dev/null to keep nothing.' })
    }
    const { surroundings } = site.scope
    const { baseFolder, readOnly } = surroundings
    const path = pathFrom(baseFolder, name)
    const isKept = path !== '/dev/null'
    const stored = isFile(path) ? surroundings.readFile(path).toString().trimEnd() : undefined
    if (stored === undefined && isKept && readOnly) {
      site.warn(`${path} is not created in a plan`, 'The real run will make a password and save it there.')
      return ['(new password)']
    }
    const [, kept, keptSalt, keptIdent] =
      (stored !== undefined && /^(.*?)(?: salt=(\S+)(?: ident=(\S+))?)?$/s.exec(stored)) || []
    const text = kept ?? draw(alphabetOf(chars), integerOption(length), new Random(seed)).join('')
    if (isKept) keepSecret(text, 'vault')
    const scheme = optional(encrypt, asText)
    const options = { salt: keptSalt ?? (scheme && newSalt(scheme)), ident: keptIdent ?? optional(ident, toText) }
    const result = scheme ? deriving([text], () => hashPassword(text, scheme, options)) : text
    const line = text + (options.salt ? ` salt=${options.salt}${options.ident ? ` ident=${options.ident}` : ''}` : '')
    if (isKept && !readOnly && line !== stored) save(path, line)
    return [result]
  },
)

const randomString = takes(
  'length? upper? lower? numbers? special? min_upper? min_lower? min_numeric? min_special? override_special? override_all? ignore_similar_chars? similar_chars? base64?',
  (_: Value[], length = 8, upper, lower, numbers, special, ...rest): Value[] => {
    const [minUpper, minLower, minDigits, minSpecial, specials, all, dropsSimilar, similar = 'il1LoO0', base64] = rest
    const dropped = switchOption(dropsSimilar, false) ? asText(similar) : ''
    const kinds = [
      { chars: UPPER, wanted: upper, least: minUpper },
      { chars: LOWER, wanted: lower, least: minLower },
      { chars: DIGITS, wanted: numbers, least: minDigits },
      { chars: optional(specials, asText) || PUNCTUATION, wanted: special, least: minSpecial },
    ].map((kind) => ({ ...kind, chars: [...kind.chars].filter((character) => !dropped.includes(character)).join('') }))
    const random = new Random()
    const required = all ? [] : kinds.flatMap(({ chars, least = 0 }) => draw(chars, integerOption(least), random))
    const alphabet = all
      ? asText(all)
      : kinds.map(({ chars, wanted }) => (switchOption(wanted, true) ? chars : '')).join('')
    const text = random
      .shuffled([...required, ...draw(alphabet, integerOption(length) - required.length, random)])
      .join('')
    return [switchOption(base64, false) ? Buffer.from(text).toString('base64') : text]
  },
)

export const PASSWORD_LOOKUPS: Lookups = {
  password: (terms, call) => withTermOptions(password)(terms, call),
  random_string: randomString,
}
