// The first field of a line in known_hosts.
import { createHmac, randomBytes } from 'node:crypto'
import { simpleWildcard } from '../../python/fnmatch.ts'

export function hashedName(name: string, salt = randomBytes(20).toString('base64')): string {
  return `|1|${salt}|${createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64')}`
}

/** `field` is a hashed name, or a list of patterns in which `!` excludes. `name` is in lower case. */
export function namesHost(field: string, name: string): boolean {
  if (field.startsWith('|1|')) return field === hashedName(name, field.split('|')[2] ?? '')
  const patterns = field.toLowerCase().split(',')
  if (!/[*?!]/.test(field)) return patterns.includes(name)
  const fits = (pattern: string) => simpleWildcard(pattern).test(name)
  return patterns.some(fits) && !patterns.some((pattern) => pattern.startsWith('!') && fits(pattern.slice(1)))
}
