import { Args, Command } from '@oclif/core'
import { runFlags } from './flags.ts'

export default class Check extends Command {
  static override summary = 'Find the mistakes in a playbook or stack file, offline.'
  static override description =
    'Lists every problem with its place and a way out, and exits 1 on an error. "up", "plan" and "run" do this first.'
  static override examples = ['<%= config.bin %> check site.yml', '<%= config.bin %> check stack.yml --json']
  static override strict = false
  static override args = {
    file: Args.string({ required: true, ignoreStdin: true, description: 'One or more playbooks or stack files.' }),
  }
  static override flags = runFlags

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Check)
    const { check } = await import('../src/cli/check.ts')
    await check(argv.map(String), flags)
  }
}
