import { Args, Command, Flags } from '@oclif/core'
import { vaultFlags } from './reach.ts'

const files = () => import('../src/cli/vault/files.ts')
const file = (description: string, required: boolean) => ({
  file: Args.string({ required, ignoreStdin: true, description }),
})
const SOME = file('One or more files.', true)
const SOME_OR_INPUT = file('One or more files. Without any, the standard input.', false)

const sealFlags = {
  ...vaultFlags,
  'encrypt-vault-id': Flags.string({
    helpGroup: 'VAULT',
    helpValue: 'ID',
    summary: 'Which of several passwords encrypts.',
  }),
}
const output = Flags.string({ helpValue: 'FILE', summary: 'Write to this file instead, or with "-" to stdout.' })

export class VaultCreate extends Command {
  static override summary = 'Write a new encrypted file in your editor.'
  static override examples = ['<%= config.bin %> vault create group_vars/all/vault.yml']
  static override args = file('A file that does not exist yet.', true)
  static override flags = sealFlags

  async run(): Promise<void> {
    const { args, flags } = await this.parse(VaultCreate)
    await (await files()).create([String(args.file)], flags)
  }
}

export class VaultEdit extends Command {
  static override summary = 'Change an encrypted file in your editor.'
  static override examples = ['<%= config.bin %> vault edit group_vars/all/vault.yml']
  static override strict = false
  static override args = SOME
  static override flags = sealFlags

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(VaultEdit)
    await (await files()).edit(argv.map(String), flags)
  }
}

export class VaultView extends Command {
  static override summary = 'Print what an encrypted file holds.'
  static override examples = ['<%= config.bin %> vault view secrets.yml --vault-password-file ~/.vault-pass']
  static override strict = false
  static override args = SOME
  static override flags = vaultFlags

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(VaultView)
    await (await files()).view(argv.map(String), flags)
  }
}

export class VaultEncrypt extends Command {
  static override summary = 'Encrypt files in place.'
  static override examples = ['<%= config.bin %> vault encrypt secrets.yml --vault-id prod@prompt']
  static override strict = false
  static override args = SOME_OR_INPUT
  static override flags = { ...sealFlags, output }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(VaultEncrypt)
    await (await files()).encrypt(argv.map(String), flags)
  }
}

export class VaultDecrypt extends Command {
  static override summary = 'Turn encrypted files back into plain ones.'
  static override examples = ['<%= config.bin %> vault decrypt secrets.yml --output -']
  static override strict = false
  static override args = SOME_OR_INPUT
  static override flags = { ...vaultFlags, output }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(VaultDecrypt)
    await (await files()).decrypt(argv.map(String), flags)
  }
}

export class VaultRekey extends Command {
  static override summary = 'Give encrypted files another password.'
  static override examples = [
    '<%= config.bin %> vault rekey secrets.yml --vault-password-file old --new-vault-password-file new',
  ]
  static override strict = false
  static override args = SOME
  static override flags = {
    ...sealFlags,
    'new-vault-password-file': Flags.string({
      helpValue: 'FILE',
      exclusive: ['encrypt-vault-id'],
      summary: 'A file that holds the new password.',
    }),
    'new-vault-id': Flags.string({
      helpValue: 'ID@FILE',
      exclusive: ['new-vault-password-file'],
      summary: 'The same with a label. ID@prompt asks.',
    }),
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(VaultRekey)
    await (await files()).rekey(argv.map(String), flags)
  }
}

export class VaultEncryptString extends Command {
  static override summary = 'Encrypt one value, to paste into a YAML file.'
  static override examples = ['<%= config.bin %> vault encrypt_string --name db_password']
  static override strict = false
  static override args = {
    text: Args.string({
      ignoreStdin: true,
      description: 'Without it, it is asked for or read from the standard input.',
    }),
  }
  static override flags = {
    ...sealFlags,
    output,
    name: Flags.string({
      char: 'n',
      multiple: true,
      multipleNonGreedy: true,
      helpValue: 'NAME',
      summary: "The variable's name.",
    }),
    'stdin-name': Flags.string({ helpValue: 'NAME', summary: 'The name for the text on the standard input.' }),
    prompt: Flags.boolean({ char: 'p', summary: 'Ask for the text.' }),
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(VaultEncryptString)
    const { encryptStrings } = await import('../src/cli/vault/strings.ts')
    await encryptStrings(argv.map(String), flags)
  }
}
