// Which password opens a vault, and which one seals it.
import { randomBytes } from 'node:crypto'
import { decodeText } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { createVault, isVault, sealVault, vaultIdOf } from '../../vault/vault.ts'
import type { Invocation } from '../invocation.ts'
import type { RunFlags } from '../options.ts'
import { type PasswordSource, sourceOfIdentity, vaultPassword, vaultSources } from '../passwords.ts'

export interface KeyFlags extends RunFlags {
  readonly 'encrypt-vault-id'?: string | undefined
  readonly 'new-vault-id'?: string | undefined
  readonly 'new-vault-password-file'?: string | undefined
}

export type Seal = (content: Buffer) => string

const sealWith =
  (password: string, id = ''): Seal =>
  (content) =>
    sealVault(content, password, randomBytes(32), id)

function orAsked(
  sources: readonly PasswordSource[],
  { prompter }: Invocation,
  flag: string,
): readonly PasswordSource[] {
  if (sources.length > 0) return sources
  if (prompter.interactive) return [{}]
  throw new MusterError('no vault password was given, and there is no terminal to ask on', { hint: `Give ${flag}.` })
}

async function sealOf(source: PasswordSource, invocation: Invocation): Promise<Seal> {
  if (/[\s;]/.test(source.id ?? ''))
    throw new MusterError(`"${source.id}" cannot be a vault id`, { hint: 'Use one word.' })
  return sealWith(await vaultPassword(source, invocation, true), source.id)
}

export function sealer(flags: KeyFlags, invocation: Invocation): Promise<Seal> {
  const sources = orAsked(vaultSources(flags, invocation), invocation, '--vault-password-file or --vault-id')
  const wanted = flags['encrypt-vault-id'] ?? invocation.config.vaultEncryptIdentity
  const idOf = ({ id = 'default' }: PasswordSource) => id
  const [source, ...others] = sources.filter((each) => wanted === undefined || idOf(each) === wanted)
  if (source && (others.length === 0 || wanted !== undefined)) return sealOf(source, invocation)
  throw new MusterError(source ? 'which of the passwords is to encrypt?' : `no password has the vault id "${wanted}"`, {
    hint: `Give --encrypt-vault-id one of: ${sources.map(idOf).join(', ')}.`,
  })
}

/** For `rekey`. */
export function newSealer(flags: KeyFlags, invocation: Invocation): Promise<Seal> {
  const { 'new-vault-id': identity, 'new-vault-password-file': file } = flags
  const given = [
    ...(identity === undefined ? [] : [sourceOfIdentity(identity)]),
    ...(file === undefined ? [] : [{ file }]),
  ]
  if (given.length === 0 && flags['encrypt-vault-id'] !== undefined) return sealer(flags, invocation)
  const [source = {}] = orAsked(given, invocation, '--new-vault-password-file or --new-vault-id')
  return sealOf(source, invocation)
}

/** Gives the function that opens a vault. With its content comes the way to seal it again as it was. */
export async function opener(flags: KeyFlags, invocation: Invocation) {
  const passwords: string[] = []
  for (const source of orAsked(vaultSources(flags, invocation), invocation, '--vault-password-file or --vault-id')) {
    passwords.push(await vaultPassword(source, invocation))
  }
  return (stored: Buffer, file: string): { content: Buffer; seal: Seal } => {
    const envelope = decodeText(stored, file)
    let refusal: unknown
    for (const password of passwords) {
      try {
        const content = createVault([password]).open(envelope, { file, line: 1, column: 1 })
        return { content, seal: sealWith(password, vaultIdOf(envelope)) }
      } catch (error) {
        refusal = error
      }
    }
    throw refusal
  }
}

export function requireVault(stored: Buffer, file: string): void {
  if (isVault(stored)) return
  const hint = stored.includes('!vault')
    ? 'Only values in it are. "muster exec localhost -m debug -a var=NAME -e @FILE" shows one.'
    : undefined
  throw new MusterError(`${file} is not encrypted`, { hint })
}
