import { Args, Command, Flags } from '@oclif/core'

export default class Install extends Command {
  static override summary = 'Install roles and collections, as ansible-galaxy does.'
  static override description =
    'They come from Galaxy, git or an archive, with their dependencies. If one cannot be had, none is installed.'
  static override examples = [
    '<%= config.bin %> install -r requirements.yml',
    '<%= config.bin %> install -p roles git+https://example.com/nginx.git,v2',
  ]
  static override strict = false
  static override args = {
    role: Args.string({ ignoreStdin: true, description: 'Roles, each as SOURCE[,VERSION[,NAME]].' }),
  }
  static override flags = {
    'role-file': Flags.string({
      char: 'r',
      aliases: ['requirements-file'],
      helpValue: 'FILE',
      summary: 'A requirements file.',
    }),
    collection: Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      helpValue: 'NAME[:RANGE]',
      summary: 'A collection.',
    }),
    'roles-path': Flags.string({
      char: 'p',
      helpValue: 'FOLDER',
      summary: 'Where roles go. The first of roles_path by default.',
    }),
    'collections-path': Flags.string({
      helpValue: 'FOLDER',
      summary: 'Where collections go. The first of collections_path by default.',
    }),
    server: Flags.string({ char: 's', helpValue: 'URL', summary: 'The Galaxy server.' }),
    force: Flags.boolean({ char: 'f', summary: 'Replace what is installed already.' }),
    'force-with-deps': Flags.boolean({ exclusive: ['no-deps'], summary: 'Replace its dependencies too.' }),
    'no-deps': Flags.boolean({ char: 'n', summary: 'Leave out dependencies.' }),
    'ignore-certs': Flags.boolean({ char: 'c', summary: "Do not check the servers' certificates." }),
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Install)
    const { install } = await import('../src/cli/install.ts')
    await install(argv.map(String), flags)
  }
}
