import { Args, Command, Flags } from '@oclif/core'
import { followFlag, internetFlag, runFlags, sandboxFlag } from './flags.ts'

const listing = { helpGroup: 'LISTING' }

export default class Run extends Command {
  static override summary = 'Run playbooks as ansible-playbook does, or on a stack.'
  static override description =
    'What a playbook launches here is not tagged or owned, so "down" will not remove it. For that, use "up".'
  static override examples = [
    '<%= config.bin %> run -i hosts.ini site.yml',
    '<%= config.bin %> run deploy.yml --stack shop --follow',
    '<%= config.bin %> run -i hosts.ini site.yml --limit web --check --diff',
    '<%= config.bin %> run -i hosts.ini site.yml --report results.xml --tolerate-unreachable 10%',
  ]
  static override strict = false
  static override args = {
    playbook: Args.string({ required: true, ignoreStdin: true, description: 'One or more playbooks.' }),
  }
  static override flags = {
    ...runFlags,
    follow: followFlag,
    stack: Flags.string({ helpValue: 'NAME', summary: "Run on this stack's hosts." }),
    region: Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      dependsOn: ['stack'],
      helpValue: 'REGION',
      summary: 'Look for the stack only in this region.',
    }),
    sandbox: sandboxFlag,
    internet: internetFlag,
    version: Flags.boolean({ summary: "Only print muster's version." }),
    'syntax-check': Flags.boolean({ ...listing, summary: 'Only check, as "muster check" does.' }),
    'list-hosts': Flags.boolean({ ...listing, summary: "Only list each play's hosts." }),
    'list-tasks': Flags.boolean({ ...listing, summary: 'Only list the tasks.' }),
    'list-tags': Flags.boolean({ ...listing, summary: 'Only list the tags.' }),
  }

  async run(): Promise<void> {
    // Packer asks this with no playbook, and looks for a word, a space and a number.
    if (this.argv.includes('--version')) return this.log(`muster ${this.config.version}`)
    const { argv, flags } = await this.parse(Run)
    const { run } = await import('../src/cli/run.ts')
    await run(argv.map(String), flags)
  }
}
