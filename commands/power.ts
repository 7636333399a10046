import { Command } from '@oclif/core'
import { outputFlags, runFlags } from './flags.ts'
import { connectFlags } from './reach.ts'
import { optionalFile, targetFlags, yesFlag } from './stack-flags.ts'

const limit = { ...runFlags.limit, summary: 'Only these hosts.' }

export class Stop extends Command {
  static override summary = "Stop a stack's instances, and keep their disks."
  static override description = 'It asks first. Disks, gateways and load balancers still cost money meanwhile.'
  static override examples = [
    '<%= config.bin %> stop stack.yml',
    '<%= config.bin %> stop --stack shop --limit web --yes',
  ]
  static override args = optionalFile
  static override flags = { ...outputFlags, ...targetFlags, limit, yes: { ...yesFlag, summary: 'Do not ask.' } }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Stop)
    const { stop } = await import('../src/cli/hosts/power.ts')
    await stop(args.file, flags)
  }
}

export class Start extends Command {
  static override summary = "Start a stack's stopped instances, and wait until they answer."
  static override examples = ['<%= config.bin %> start stack.yml', '<%= config.bin %> start --stack shop --limit db']
  static override args = optionalFile
  static override flags = { ...outputFlags, ...connectFlags, limit }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Start)
    const { start } = await import('../src/cli/hosts/power.ts')
    await start(args.file, flags)
  }
}
