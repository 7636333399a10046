import { MusterError } from '../core/errors.ts'
import { keepSecret } from '../secrets/secrets.ts'
import { readPasswordFile } from '../vault/password-file.ts'
import type { Invocation } from './invocation.ts'
import type { RunFlags } from './options.ts'

async function ask({ prompter }: Invocation, question: string): Promise<string> {
  const password = await prompter.ask(question, { hidden: true })
  keepSecret(password)
  return password
}

/** Where a vault password comes from. Without a file, it is asked for. */
export interface PasswordSource {
  readonly id?: string | undefined
  readonly file?: string | undefined
}

export function sourceOfIdentity(identity: string): PasswordSource {
  const [, id, source = identity] = /^([^@/]*)@(.*)$/s.exec(identity) ?? []
  return { id: id || undefined, file: source === 'prompt' ? undefined : source }
}

export function vaultSources(flags: RunFlags, { config }: Invocation): PasswordSource[] {
  const files = flags['vault-password-file'] ?? (config.vaultPasswordFile ? [config.vaultPasswordFile] : [])
  return [
    ...files.map((file) => ({ file })),
    ...[...config.vaultIdentityList, ...(flags['vault-id'] ?? [])].map(sourceOfIdentity),
    ...(flags['ask-vault-pass'] || config.askVaultPass ? [{}] : []),
  ]
}

/** A new one is asked for twice, since nothing else would show a slip. */
export async function vaultPassword(
  { id, file }: PasswordSource,
  invocation: Invocation,
  isNew = false,
): Promise<string> {
  if (file !== undefined) return readPasswordFile(file, id)
  const label = id ? ` (${id})` : ''
  if (!isNew) return ask(invocation, `Vault password${label}: `)
  const password = await ask(invocation, `New vault password${label}: `)
  if (password.trim() === '') throw new MusterError('the password is empty')
  if (password === (await ask(invocation, `Confirm the new vault password${label}: `))) return password
  throw new MusterError('the passwords do not match')
}

export async function vaultPasswords(flags: RunFlags, invocation: Invocation): Promise<string[]> {
  const passwords: string[] = []
  for (const source of vaultSources(flags, invocation)) passwords.push(await vaultPassword(source, invocation))
  return passwords
}

export async function loginPasswords(flags: RunFlags, invocation: Invocation) {
  const { config } = invocation
  const read = async (file: string | undefined, asked: boolean, question: string) => {
    if (file !== undefined) return readPasswordFile(file)
    return asked ? ask(invocation, question) : undefined
  }
  const password = await read(flags['connection-password-file'], flags['ask-pass'] || config.askPass, 'SSH password: ')
  const question = password ? 'BECOME password [defaults to SSH password]: ' : 'BECOME password: '
  const become = await read(flags['become-password-file'], flags['ask-become-pass'] || config.becomeAskPass, question)
  return { password, become_password: become === '' ? password : become }
}
