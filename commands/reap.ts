import { Command } from '@oclif/core'
import { outputFlags, sandboxFlag } from './flags.ts'
import { regionFlag, removalFlags } from './stack-flags.ts'

export default class Reap extends Command {
  static override summary = 'Take down every stack whose --ttl has run out.'
  static override examples = [
    '<%= config.bin %> reap',
    '<%= config.bin %> reap --region us-east-1 --region eu-west-1 --yes',
  ]

  static override flags = { ...outputFlags, region: regionFlag, sandbox: sandboxFlag, ...removalFlags }

  async run(): Promise<void> {
    const { flags } = await this.parse(Reap)
    const { reap } = await import('../src/cli/stack/without-plays.ts')
    await reap(flags)
  }
}
