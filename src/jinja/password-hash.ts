import { createHash } from 'node:crypto'
import { encrypt } from 'unixcrypt'
import { computeElsewhere } from '../computing/elsewhere.ts'
import { heed } from '../computing/heed.ts'
import { entryOf } from '../core/entry-of.ts'
import { MusterError } from '../core/errors.ts'
import { Random } from '../python/random.ts'

export interface HashOptions {
  readonly salt?: string | undefined
  readonly saltSize?: number | undefined
  readonly rounds?: number | undefined
  readonly ident?: string | undefined
}

interface Scheme {
  readonly saltSize: number
  /** The least, usual and most rounds. The usual is Ansible's, so that a given salt gives the same hash. */
  readonly rounds: readonly [number, number, number]
  hash(password: string, salt: string, rounds: number, ident: string | undefined): string
}

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'

/** `setting` is a hash up to the end of its salt. One that is over in a moment is not worth a thread. */
export function shaCrypt(password: string, setting: string): string {
  const quick = password.length <= 256 && Number(/rounds=(\d+)/.exec(setting)?.[1] ?? 5000) <= 10_000
  return quick ? encrypt(password, setting) : computeElsewhere('shaCrypt', password, setting)
}

const shaScheme = (id: number, usualRounds: number): Scheme => ({
  saltSize: 16,
  rounds: [1000, usualRounds, 10_000_000],
  hash: (password, salt, rounds) => shaCrypt(password, `$${id}$${rounds === 5000 ? '' : `rounds=${rounds}$`}${salt}`),
})

/** The FreeBSD scheme, `$1$`. Apache's differs only in its mark. */
export function md5Crypt(password: string, salt: string, mark = '$1$'): string {
  const md5 = (...parts: (string | Buffer)[]) =>
    parts.reduce((hash, part) => hash.update(part), createHash('md5')).digest()
  const key = Buffer.from(password)
  const lengthBits = [...key.length.toString(2)]
    .reverse()
    .map((bit) => (bit === '1' ? Buffer.of(0) : key.subarray(0, 1)))
  let sum = md5(key, mark, salt, Buffer.alloc(key.length, md5(key, salt, key)), ...lengthBits)
  for (let round = 0; round < 1000; round++) {
    heed()
    sum = md5(round % 2 ? key : sum, round % 3 ? salt : '', round % 7 ? key : '', round % 2 ? sum : key)
  }
  const groups = [[0, 6, 12], [1, 7, 13], [2, 8, 14], [3, 9, 15], [4, 10, 5], [11]].map((places) => {
    const bits = places.reduce((all, place) => (all << 8) | sum.readUInt8(place), 0)
    return Array.from({ length: places.length + 1 }, (_, index) => ALPHABET[(bits >> (6 * index)) & 63]).join('')
  })
  return `${mark}${salt}$${groups.join('')}`
}

function bcrypt(password: string, salt: string, rounds: number, ident = '2b'): string {
  if (salt.length !== 22 || !/^2[aby]$/.test(ident)) {
    throw new MusterError('bcrypt needs a salt of 22 characters, and an ident of 2a, 2b or 2y')
  }
  return computeElsewhere('bcrypt', password, `$${ident}$${String(rounds).padStart(2, '0')}$${salt}`)
}

const SCHEMES: Readonly<Record<string, Scheme>> = {
  sha512: shaScheme(6, 656_000),
  sha256: shaScheme(5, 535_000),
  md5: { saltSize: 8, rounds: [1000, 1000, 1000], hash: (password, salt) => md5Crypt(password, salt) },
  bcrypt: { saltSize: 22, rounds: [4, 12, 20], hash: bcrypt },
}

function schemeNamed(name: string): Scheme {
  const scheme = entryOf(SCHEMES, name.replace(/_crypt$/, '').replace('blowfish', 'bcrypt'))
  if (scheme) return scheme
  throw new MusterError(`unknown password hash "${name}"`, { hint: 'Use sha512, sha256, bcrypt or md5.' })
}

export function newSalt(scheme: string, size = schemeNamed(scheme).saltSize, random = new Random()): string {
  return Array.from({ length: Math.min(size, 64) }, () => random.choice(ALPHABET)).join('')
}

// A hash takes about a second by design, and every host of a play asks for the same one.
const known = new Map<string, string>()

/** A hash for /etc/shadow. */
export function hashPassword(
  password: string,
  name: string,
  { salt, saltSize, rounds, ident }: HashOptions = {},
): string {
  const scheme = schemeNamed(name)
  const [least, usual, most] = scheme.rounds
  const used = { salt: salt || newSalt(name, saltSize), rounds: rounds || usual }
  if (used.salt.length > scheme.saltSize || !/^[./\dA-Za-z]+$/.test(used.salt)) {
    throw new MusterError(`a salt for ${name} is at most ${scheme.saltSize} letters, digits, dots and slashes`)
  }
  if (used.rounds < least || used.rounds > most) throw new MusterError(`rounds for ${name} go from ${least} to ${most}`)
  const key = JSON.stringify([password, name, used, ident])
  const hash = known.get(key) ?? scheme.hash(password, used.salt, used.rounds, ident)
  known.set(key, hash)
  return hash
}
