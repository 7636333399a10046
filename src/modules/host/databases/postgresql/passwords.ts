import { createHash, createHmac, pbkdf2Sync } from 'node:crypto'

const MD5 = /^md5[\da-f]{32}$/
const SCRAM = /^SCRAM-SHA-256\$(\d+):([\w+/=]+)\$([\w+/=]+):([\w+/=]+)$/

/** PostgreSQL stores such a password as it is. */
export const isHash = (password: string): boolean => MD5.test(password) || SCRAM.test(password)

// RFC 3454, tables C.1.2 and B.1.
const SPACES = /[\u00a0\u1680\u2000-\u200b\u202f\u205f\u3000]/g
const INVISIBLE = /\u00ad|\u034f|\u1806|[\u180b-\u180d]|\u200c|\u200d|\u2060|[\ufe00-\ufe0f]|\ufeff/g

/** The server hashes a password as SASLprep leaves it, or as it came if SASLprep forbids a character of it. */
const spellingsOf = (password: string) =>
  new Set([password.replace(SPACES, ' ').replace(INVISIBLE, '').normalize('NFKC'), password])

function fitsScram(password: string, stored: string): boolean {
  const [, rounds, salt = '', , serverKey] = SCRAM.exec(stored) ?? []
  if (!Number(rounds)) return false
  return [...spellingsOf(password)].some((spelling) => {
    const salted = pbkdf2Sync(spelling, Buffer.from(salt, 'base64'), Number(rounds), 32, 'sha256')
    return createHmac('sha256', salted).update('Server Key').digest('base64') === serverKey
  })
}

/**
 * Whether what the server has stored for a role is this password. An MD5 hash does not do once the server's
 * `password_encryption` is SCRAM, since a scram-sha-256 rule lets nobody in with one.
 */
export function isStored(password: string, role: string, stored: string | null, encryption: string): boolean {
  if (password === '' || stored === null) return password === (stored ?? '')
  if (isHash(password)) return password === stored
  if (!MD5.test(stored)) return fitsScram(password, stored)
  return (
    encryption !== 'scram-sha-256' && stored === `md5${createHash('md5').update(password).update(role).digest('hex')}`
  )
}
