import { Command, Flags } from '@oclif/core'
import { runFlags } from './flags.ts'
import { reachFlags, vaultFlags } from './reach.ts'

export default class Inventory extends Command {
  static override summary = "Print a stack's hosts for other tools, or look into any inventory."
  static override description = 'With --graph, --list or --host, it prints what ansible-inventory does.'
  static override usage = 'inventory FILE|--stack NAME|-i SOURCE [--graph [GROUP]|--list|--host NAME]'
  static override examples = [
    '<%= config.bin %> inventory stack.yml > hosts.ini',
    '<%= config.bin %> inventory --stack shop --format ssh-config > shop.conf',
    '<%= config.bin %> inventory -i hosts.ini --graph',
    '<%= config.bin %> inventory -i hosts.ini --host web-1',
  ]
  static override strict = false
  static override flags = {
    ...reachFlags,
    format: Flags.option({
      options: ['ini', 'json', 'ssh-config'] as const,
      exclusive: ['graph', 'list', 'host'],
      summary: "How to print a stack's hosts. ini by default.",
    })(),
    inventory: runFlags.inventory,
    graph: Flags.boolean({ exclusive: ['list', 'host'], summary: 'Show the groups and hosts as a tree.' }),
    list: Flags.boolean({ exclusive: ['host'], summary: 'Print all groups, hosts and variables as JSON.' }),
    host: Flags.string({ helpValue: 'NAME', exclusive: ['limit'], summary: "Print one host's variables as JSON." }),
    vars: Flags.boolean({ dependsOn: ['graph'], summary: 'Put the variables in the tree.' }),
    yaml: Flags.boolean({
      char: 'y',
      relationships: [{ type: 'some', flags: ['list', 'host'] }],
      summary: 'YAML in place of JSON.',
    }),
    limit: { ...runFlags.limit, summary: 'Show only these hosts.' },
    ...vaultFlags,
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Inventory)
    const { inventory } = await import('../src/cli/hosts/inventory.ts')
    await inventory(argv.map(String), flags)
  }
}
