import { randomBytes } from 'node:crypto'
import { noteUnrepeatable } from '../../computing/waits.ts'
import { createVault, sealVault, VAULT_HEADER } from '../../vault/vault.ts'
import { asText, optional } from '../runtime/convert.ts'
import { type Routines, takes } from '../runtime/routine.ts'

export const VAULT_FILTERS: Routines = {
  vault: takes('secret salt? vault_id?', (value, secret, salt, vaultId = 'filter_default') => {
    noteUnrepeatable()
    const bytes = Buffer.from(optional(salt, asText) || randomBytes(32))
    return sealVault(asText(value), asText(secret), bytes, asText(vaultId))
  }),
  // The id is only a label: the one password given is tried whatever it says.
  unvault: takes('secret vault_id?', (value, secret, _id, { site }) => {
    if (!asText(value).startsWith(VAULT_HEADER)) return value
    return createVault([asText(secret)]).openText(asText(value), site.at ?? { file: 'template', line: 1, column: 1 })
  }),
}
