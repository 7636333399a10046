import { Command, Flags } from '@oclif/core'
import { runFlags, sandboxFlag } from './flags.ts'
import { requiredFile, rollFlags, stackFlag } from './stack-flags.ts'

export default class Plan extends Command {
  static override summary = 'Show what "up" would create, change or leave behind.'
  static override examples = [
    '<%= config.bin %> plan stack.yml',
    '<%= config.bin %> plan stack.yml --replace --prune --json',
    '<%= config.bin %> plan stack.yml --expand',
  ]
  static override args = requiredFile
  static override flags = {
    ...runFlags,
    stack: stackFlag,
    sandbox: sandboxFlag,
    ...rollFlags,
    prune: Flags.boolean({ summary: 'Plan for "up --prune".' }),
    'exit-code': Flags.boolean({
      exclusive: ['expand'],
      summary: 'Exit with 3 if "up" would change a resource, or there is drift or an orphan.',
    }),
    expand: Flags.boolean({ summary: 'Only print the playbook that a stack file stands for.' }),
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Plan)
    const { plan } = await import('../src/cli/stack/plan.ts')
    await plan(args.file, flags)
  }
}
