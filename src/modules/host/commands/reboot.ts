import { pollUntil } from '../../../connection/poll.ts'
import { type Script, sh } from '../../../connection/script.ts'
import { withDeadline } from '../../../core/abort.ts'
import { messageOf, TaskFailure, Unreachable } from '../../../core/errors.ts'
import { sleep } from '../../../core/sleep.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, integer, listOf, text } from '../../sdk/params.ts'
import { secondsSince, timeText } from './clock.ts'

const params = {
  reboot_timeout: integer().default(600).describe('Seconds to wait for the new boot, and again for `test_command`.'),
  connect_timeout: integer().describe('Seconds that each try to log in may take.'),
  pre_reboot_delay: integer().default(0).describe('In seconds, rounded down to minutes for `shutdown`.'),
  post_reboot_delay: integer().default(0).describe('Seconds to wait before the first try.'),
  msg: text().default('Reboot initiated by Ansible').describe('Shown to those who are logged in.'),
  test_command: text().default('whoami').describe('The host is ready once this succeeds.'),
  boot_time_command: text()
    .default('cat /proc/sys/kernel/random/boot_id')
    .describe('Prints something new after each boot.'),
  reboot_command: text().describe('Instead of `shutdown -r`. The delays and `msg` then do not apply.'),
  search_paths: listOf(text())
    .default(['/sbin', '/bin', '/usr/sbin', '/usr/bin', '/usr/local/sbin'])
    .describe('Where to look for the command.'),
}

type Args = Arguments<typeof params>

function rebootScript({ reboot_command, search_paths, pre_reboot_delay, msg }: Args): Script {
  const minutes = Math.floor(Math.max(pre_reboot_delay, 0) / 60)
  const command = reboot_command ? ['/bin/sh', '-c', reboot_command] : ['shutdown', '-r', `+${minutes}`, msg]
  return sh`PATH=${search_paths.join(':')}:$PATH; exec ${command}`
}

async function requestReboot(args: Args, host: Host): Promise<void> {
  // The link may go down before the command has answered, or never say that it did.
  const expired = () => new Unreachable('no answer')
  const deadline = { seconds: Math.min(args.reboot_timeout, 60), signal: host.signal, expired }
  const completed = await withDeadline(deadline, (signal) =>
    host.run(rebootScript(args), { foreign: true, signal }),
  ).catch((error) => {
    if (!(error instanceof Unreachable)) throw error
  })
  // Above 128, the shutdown itself has killed the command.
  if (completed && completed.status !== 0 && completed.status <= 128) {
    const said = `${completed.stdout}${completed.stderr}`.trim()
    throw new TaskFailure(`Reboot command failed: ${said}`, {
      rebooted: false,
      elapsed: 0,
      start: timeText(new Date()),
    })
  }
}

const LONGEST_SLEEP_SECONDS = 3

/** Runs a command until its output passes. Gives how far it got if it never does. */
async function waitFor(command: string, passes: (output: string) => boolean, args: Args, host: Host) {
  const seconds = args.connect_timeout ?? host.link.connection.settings.timeoutSeconds + 20
  let progress = 'no answer came'
  async function attempt(outer: AbortSignal) {
    try {
      const deadline = { seconds, signal: outer, expired: () => new Unreachable(`no answer in ${seconds} s`) }
      const { status, stdout, stderr } = await withDeadline(deadline, (signal) =>
        host.run(sh`exec /bin/sh -c ${command}`, { foreign: true, signal }),
      )
      progress =
        status === 0 ? 'the host has not gone down' : `${command} gave status ${status}: ${stderr.toString().trim()}`
      return status === 0 && passes(stdout.toString().trim())
    } catch (error) {
      // On its way down or up, a host may also refuse sudo or close a new shell.
      outer.throwIfAborted()
      progress = messageOf(error)
      await host.link.connection.reset()
      return false
    }
  }
  const options = {
    timeoutSeconds: args.reboot_timeout,
    longestSleepSeconds: LONGEST_SLEEP_SECONDS,
    signal: host.signal,
  }
  return (await pollUntil(attempt, options)) ? undefined : progress
}

export const reboot = hostModule({
  name: 'reboot',
  summary: 'Reboot the host, and wait until it is back.',
  notes: ['It is tested with real reboots under systemd, but with a stand-in for the `shutdown` program.'],
  params,

  async act(host, args) {
    if (host.link.connection.settings.transport === 'local') {
      throw new TaskFailure('reboot on a local connection would reboot the controller', { elapsed: 0, rebooted: false })
    }
    if (host.check) return { fields: { changed: true, elapsed: 0, rebooted: true } }
    if (host.link.dialer.confined) {
      const hint = 'To restart its services in a rehearsal, give ec2_instance the state restarted.'
      throw new TaskFailure('a sandbox machine cannot reboot itself', { elapsed: 0, rebooted: false }, { hint })
    }
    const boot = (await host.output(sh`exec /bin/sh -c ${args.boot_time_command}`, { foreign: true })).trim()
    const start = Date.now()
    await requestReboot(args, host)
    await host.link.connection.reset()
    host.waiting('Waiting for the host to come back')
    await sleep(args.post_reboot_delay * 1000, host.signal)

    const progress =
      (await waitFor(args.boot_time_command, (output) => output !== '' && output !== boot, args, host)) ??
      (await waitFor(args.test_command, () => true, args, host))
    const fields = { rebooted: true, elapsed: secondsSince(start) }
    if (progress) {
      throw new TaskFailure(`Timed out after ${args.reboot_timeout} s waiting for the reboot: ${progress}`, fields)
    }
    return { fields: { changed: true, ...fields } }
  },
})
