import { keepSecret } from '../secrets/secrets.ts'
import { readPasswordFile } from '../vault/password-file.ts'
import type { Invocation } from './invocation.ts'
import type { RunFlags } from './options.ts'

async function ask({ prompter }: Invocation, question: string): Promise<string> {
  const password = await prompter.ask(question, { hidden: true })
  keepSecret(password)
  return password
}

export async function vaultPasswords(flags: RunFlags, invocation: Invocation): Promise<string[]> {
  const { config } = invocation
  const files = flags['vault-password-file'] ?? (config.vaultPasswordFile ? [config.vaultPasswordFile] : [])
  const passwords = files.map((file) => readPasswordFile(file))
  const asked = flags['ask-vault-pass'] || config.askVaultPass ? ['prompt'] : []
  for (const identity of [...config.vaultIdentityList, ...(flags['vault-id'] ?? []), ...asked]) {
    const [, id, source = identity] = /^([^@/]*)@(.*)$/s.exec(identity) ?? []
    const question = id ? `Vault password (${id}): ` : 'Vault password: '
    passwords.push(source === 'prompt' ? await ask(invocation, question) : readPasswordFile(source, id))
  }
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
