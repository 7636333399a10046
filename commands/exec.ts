import { Command } from '@oclif/core'
import { runFlags } from './flags.ts'
import { connectFlags, splitAtDashes } from './reach.ts'

export default class Exec extends Command {
  static override summary = "Run one shell command on a stack's hosts, all at once."
  static override description =
    'PATTERN is as in "hosts:", and by default all. Each line of output has its host in front. It exits 2 if the command failed anywhere, and else 4 if a host was unreachable.'
  static override usage = 'exec FILE|--stack NAME [PATTERN] -- COMMAND'
  static override examples = [
    '<%= config.bin %> exec stack.yml -- uptime',
    "<%= config.bin %> exec --stack shop web --become -- 'journalctl -u nginx | tail -n 5'",
  ]
  static override strict = false
  static override flags = {
    ...connectFlags,
    json: runFlags.json,
    limit: runFlags.limit,
    forks: runFlags.forks,
    'ask-pass': runFlags['ask-pass'],
    become: runFlags.become,
    'become-user': runFlags['become-user'],
    'become-method': runFlags['become-method'],
    'ask-become-pass': runFlags['ask-become-pass'],
    'become-password-file': runFlags['become-password-file'],
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Exec)
    const { exec } = await import('../src/cli/exec.ts')
    await exec(...splitAtDashes(argv, this.argv), flags)
  }
}
