import { Command } from '@oclif/core'
import { connectFlags, splitAtDashes } from './reach.ts'

export default class Ssh extends Command {
  static override summary = "Open a shell on one of a stack's hosts."
  static override description =
    'It logs in as "up" did, and checks the host key pinned then. HOST is a name, an instance id or an address, and may be left out if there is only one. It exits with the remote status.'
  static override usage = 'ssh FILE|--stack NAME [HOST] [-- COMMAND]'
  static override examples = [
    '<%= config.bin %> ssh stack.yml web-1',
    '<%= config.bin %> ssh --stack shop db-1 -- sudo -i',
  ]
  static override strict = false
  static override flags = connectFlags

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Ssh)
    const { ssh } = await import('../src/cli/ssh.ts')
    await ssh(...splitAtDashes(argv, this.argv), flags)
  }
}
