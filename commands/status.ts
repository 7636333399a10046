import { Command } from '@oclif/core'
import { outputFlags } from './flags.ts'
import { optionalFile, targetFlags } from './stack-flags.ts'

export default class Status extends Command {
  static override summary = "Show one stack's instances, or every stack of the region."
  static override examples = [
    '<%= config.bin %> status',
    '<%= config.bin %> status stack.yml',
    '<%= config.bin %> status --stack shop --json',
  ]
  static override args = optionalFile
  static override flags = { ...outputFlags, ...targetFlags }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Status)
    const { status } = await import('../src/cli/stack/without-plays.ts')
    await status({ ...flags, file: args.file })
  }
}
