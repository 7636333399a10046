import { Command, Flags } from '@oclif/core'
import { connectFlags, splitAtDashes } from './reach.ts'

export default class Ssh extends Command {
  static override summary = "Open a shell or a tunnel on one of a stack's hosts."
  static override description =
    'It logs in as "up" did, and checks the host key pinned then. HOST is a name, an instance id or an address, and may be left out if there is only one. It exits with the remote status.'
  static override usage = 'ssh FILE|--stack NAME [HOST] [-- COMMAND]'
  static override examples = [
    '<%= config.bin %> ssh stack.yml web-1',
    '<%= config.bin %> ssh --stack shop db-1 -- sudo -i',
    '<%= config.bin %> ssh stack.yml web-1 -N -L 5432:db-1:5432',
  ]
  static override strict = false
  static override flags = {
    ...connectFlags,
    forward: Flags.string({
      char: 'L',
      multiple: true,
      multipleNonGreedy: true,
      helpValue: 'PORT:HOST:PORT',
      summary: 'Lead a port of this machine to an address, or to a host of the stack, as HOST sees it.',
    }),
    'no-shell': Flags.boolean({ char: 'N', dependsOn: ['forward'], summary: 'Only keep the tunnels open.' }),
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Ssh)
    const { ssh } = await import('../src/cli/hosts/ssh.ts')
    await ssh(...splitAtDashes(argv, this.argv), flags)
  }
}
