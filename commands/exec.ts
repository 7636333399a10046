import { Command, Flags } from '@oclif/core'
import { followFlag, runFlags } from './flags.ts'
import { manyHostsFlags, splitAtDashes, vaultFlags } from './reach.ts'

export default class Exec extends Command {
  static override summary = 'Run one command or module on many hosts at once.'
  static override description =
    'PATTERN is as in "hosts:", and by default all. Each line of output has its host in front. It exits 2 if the command failed anywhere, and else 4 if a host was unreachable.'
  static override usage = [
    'exec FILE|--stack NAME|-i SOURCE [PATTERN] -- COMMAND',
    'exec FILE|--stack NAME|-i SOURCE [PATTERN] -m MODULE [-a ARGS]',
  ]
  static override examples = [
    '<%= config.bin %> exec stack.yml -- uptime',
    "<%= config.bin %> exec --stack shop web --become -- 'journalctl -u nginx | tail -n 5'",
    "<%= config.bin %> exec -i hosts.ini web -m service -a 'name=nginx state=restarted' --become",
  ]
  static override strict = false
  static override flags = {
    ...manyHostsFlags,
    follow: followFlag,
    inventory: runFlags.inventory,
    'module-name': Flags.string({ char: 'm', helpValue: 'MODULE', summary: 'Run this module, as "ansible" does.' }),
    args: Flags.string({
      char: 'a',
      helpValue: 'ARGS',
      summary: "The module's arguments, as name=value or JSON. Without -m, a command.",
    }),
    'extra-vars': runFlags['extra-vars'],
    check: runFlags.check,
    diff: runFlags.diff,
    verbosity: runFlags.verbosity,
    connection: runFlags.connection,
    'with-ansible': runFlags['with-ansible'],
    ...vaultFlags,
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Exec)
    const { exec } = await import('../src/cli/hosts/exec.ts')
    await exec(...splitAtDashes(argv, this.argv), flags)
  }
}
