import { createCipheriv, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto'
import { keepSecret } from '../../core/secrets.ts'
import { createVault, VAULT_HEADER } from '../../core/vault.ts'
import { asText, optional } from '../runtime/convert.ts'
import { type Routines, takes } from '../runtime/routine.ts'

function seal(text: string, password: string, salt: Buffer, vaultId: string): string {
  keepSecret(password)
  const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256')
  const padding = 16 - (Buffer.byteLength(text) % 16)
  const padded = Buffer.concat([Buffer.from(text), Buffer.alloc(padding, padding)])
  const ciphertext = createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(padded)
  const signature = createHmac('sha256', keys.subarray(32, 64)).update(ciphertext).digest()
  const body = Buffer.from([salt, signature, ciphertext].map((field) => field.toString('hex')).join('\n')).toString(
    'hex',
  )
  const header = vaultId === '' || vaultId === 'default' ? '1.1;AES256' : `1.2;AES256;${vaultId}`
  return `${VAULT_HEADER}${header}\n${body.replace(/.{1,80}/g, '$&\n')}`
}

export const VAULT_FILTERS: Routines = {
  vault: takes('secret salt? vault_id?', (value, secret, salt, vaultId = 'filter_default') =>
    seal(asText(value), asText(secret), Buffer.from(optional(salt, asText) || randomBytes(32)), asText(vaultId)),
  ),
  // The id is only a label: the one password given is tried whatever it says.
  unvault: takes('secret vault_id?', (value, secret, _id, { site }) => {
    if (!asText(value).startsWith(VAULT_HEADER)) return value
    return createVault([asText(secret)]).openText(asText(value), site.at ?? { file: 'template', line: 1, column: 1 })
  }),
}
