import { Command, Flags } from '@oclif/core'
import { reachFlags } from './reach.ts'
import { optionalFile } from './stack-flags.ts'

export default class Inventory extends Command {
  static override summary = "Print a stack's hosts as an Ansible inventory or an SSH configuration."
  static override examples = [
    '<%= config.bin %> inventory stack.yml > hosts.ini',
    '<%= config.bin %> inventory --stack shop --format ssh-config > shop.conf',
  ]
  static override args = optionalFile
  static override flags = {
    ...reachFlags,
    format: Flags.option({ options: ['ini', 'json', 'ssh-config'] as const, summary: 'What to print.' })({
      default: 'ini',
    }),
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Inventory)
    const { inventory } = await import('../src/cli/inventory.ts')
    await inventory(args.file, flags.format, flags)
  }
}
