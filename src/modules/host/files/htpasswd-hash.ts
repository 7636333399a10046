import { createHash } from 'node:crypto'
import { computeElsewhere } from '../../../computing/elsewhere.ts'
import { hashPassword, md5Crypt, newSalt, shaCrypt } from '../../../jinja/password-hash.ts'

const sha1 = (password: string) => `{SHA}${createHash('sha1').update(password).digest('base64')}`

export const SCHEMES = {
  apr_md5_crypt: (password: string) => md5Crypt(password, newSalt('md5'), '$apr1$'),
  md5_crypt: (password: string) => hashPassword(password, 'md5'),
  // The web server hashes at every request, so these have the rounds of Apache's own htpasswd.
  sha256_crypt: (password: string) => hashPassword(password, 'sha256', { rounds: 5000 }),
  sha512_crypt: (password: string) => hashPassword(password, 'sha512', { rounds: 5000 }),
  bcrypt: (password: string) => hashPassword(password, 'bcrypt', { ident: '2y' }),
  ldap_sha1: sha1,
  plaintext: (password: string) => password,
}

/** Whether a stored hash, of any of the schemes, is that of the password. */
export function isHashOf(password: string, hash: string): boolean {
  const [, magic, salt = ''] = /^(\$(?:apr)?1\$)([^$]*)\$/.exec(hash) ?? []
  if (magic) return md5Crypt(password, salt, magic) === hash
  const [setting] = /^\$[56]\$(?:rounds=\d{1,7}\$)?[./\w]{1,16}(?=\$[^$]+$)/.exec(hash) ?? []
  if (setting) return shaCrypt(password, setting) === hash
  if (!/^\$2[aby]\$(?:0[4-9]|1\d)\$[./\w]{53}$/.test(hash)) return hash === sha1(password) || hash === password
  return computeElsewhere('isBcryptOf', password, hash)
}
