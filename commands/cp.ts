import { Command } from '@oclif/core'
import { manyHostsFlags } from './reach.ts'

export default class Cp extends Command {
  static override summary = "Copy a file or a folder to or from a stack's hosts."
  static override description =
    'One side is PATTERN:PATH. As with "cp -R", a destination that is a folder gets the source inside it. From several hosts, each gets a folder of its own.'
  static override usage = 'cp FILE|--stack NAME SOURCE DESTINATION'
  static override examples = [
    '<%= config.bin %> cp stack.yml app.tar web:/tmp/',
    '<%= config.bin %> cp stack.yml site/. web:/srv/www --become',
    '<%= config.bin %> cp --stack shop web:/var/log/syslog logs/',
  ]
  static override strict = false
  static override flags = manyHostsFlags

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Cp)
    const { copy } = await import('../src/cli/hosts/copy.ts')
    await copy(argv.map(String), flags)
  }
}
