import { Command } from '@oclif/core'
import { targetFlags } from './stack-flags.ts'

export default class Console extends Command {
  static override summary = 'Show the console of a host, to learn why it did not boot.'
  static override usage = 'console FILE|--stack NAME [HOST]'
  static override examples = ['<%= config.bin %> console stack.yml web-1']
  static override strict = false
  static override flags = targetFlags

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Console)
    const { showConsole } = await import('../src/cli/hosts/console.ts')
    await showConsole(argv.map(String), flags)
  }
}
