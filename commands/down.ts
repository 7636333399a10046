import { Command } from '@oclif/core'
import { outputFlags } from './flags.ts'
import { optionalFile, removalFlags, targetFlags } from './stack-flags.ts'

export default class Down extends Command {
  static override summary = 'Remove all that a stack owns, and check that it is gone.'
  static override examples = [
    '<%= config.bin %> down stack.yml',
    '<%= config.bin %> down --stack shop --region eu-west-1 --yes',
  ]
  static override args = optionalFile
  static override flags = { ...outputFlags, ...targetFlags, ...removalFlags }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Down)
    const { down } = await import('../src/cli/stack/without-plays.ts')
    await down({ ...flags, file: args.file })
  }
}
