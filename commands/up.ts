import { Command, Flags } from '@oclif/core'
import { followFlag, internetFlag, runFlags, sandboxFlag } from './flags.ts'
import { requiredFile, rollFlags, stackFlag, yesFlag } from './stack-flags.ts'

export default class Up extends Command {
  static override summary = 'Launch and configure a stack from a playbook or a stack file.'
  static override description =
    'The stack owns what the file creates. Running it again reuses what is there and fills the gaps.'
  static override examples = [
    '<%= config.bin %> up stack.yml --sandbox',
    '<%= config.bin %> up site.yml --stack shop-test -e env=test --ttl 2h',
    '<%= config.bin %> up stack.yml --replace --batch 1 --prune',
  ]
  static override args = requiredFile
  static override flags = {
    ...runFlags,
    follow: followFlag,
    stack: stackFlag,
    sandbox: sandboxFlag,
    internet: internetFlag,
    ...rollFlags,
    prune: Flags.boolean({ summary: 'Remove what the file no longer names, after a whole, successful run.' }),
    yes: yesFlag,
    ttl: Flags.string({
      helpValue: 'TIME',
      summary: 'Let "muster reap" remove the stack after this long, such as 2h. "never" lifts that.',
    }),
    'down-on-failure': Flags.boolean({ summary: 'If the run fails, remove what it created.' }),
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Up)
    const { up } = await import('../src/cli/stack/up.ts')
    await up(args.file, flags)
  }
}
