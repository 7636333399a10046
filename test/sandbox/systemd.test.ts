import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdirSync, readdirSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { PATIENTLY } from '../support/patience.ts'
import { canRunSystemd, familyOf, isRunning, ownCgroup, sandboxForTest, type Who } from '../support/sandbox.ts'
import { startWithKey } from './instances.ts'

const UNIT = `[Service]
ExecStart=/usr/bin/perl -MIO::Socket::INET -e '$$s = IO::Socket::INET->new(LocalPort => 7000, Listen => 5, ReuseAddr => 1); while ($$c = $$s->accept) { print $$c "up"; close $$c }'
ExecStopPost=/bin/sh -c 'echo stopped >> /var/log/app'
[Install]
WantedBy=multi-user.target
`
const stackWith = (...tasks: object[]) =>
  JSON.stringify({ instances: { app: {} }, plays: [{ hosts: 'app', become: true, gather_facts: false, tasks }] })
const SERVICE = stackWith(
  { copy: { dest: '/etc/systemd/system/app.service', src: 'app.service' } },
  { systemd_service: { name: 'app', state: 'started', daemon_reload: true } },
  { wait_for: { port: 7000, timeout: 30 } },
)

/** A sandbox in a cgroup that is its user's, as a desktop's terminal is. */
function delegatedTo(who: Who, files = {}) {
  const cgroup = join(ownCgroup(), `muster-test-${randomUUID()}`)
  mkdirSync(cgroup)
  if (who !== 'root') execFileSync('chown', ['-R', '65534', cgroup])
  onTestFinished(() => expect.poll(() => rmdirSync(cgroup), PATIENTLY).toBeUndefined())
  const home = sandboxForTest(files, who, ['sh', '-ec', 'echo 0 > "$0/cgroup.procs"; exec "$@"', cgroup])
  return { home, inner: () => readdirSync(cgroup).filter((name) => name.startsWith('muster-')) }
}

describe.skipIf(!(await canRunSystemd()))('systemd in the sandbox', () => {
  test('boots little, stops services with the instance, and starts the enabled ones with it', async () => {
    const sandbox = await startWithKey(sandboxForTest())
    const { InstanceId, PrivateIpAddress: address } = await sandbox.launch()
    const ssh = async (command: string, stdin?: string) => (await sandbox.ssh(address, command, { stdin })).stdout
    const running = await ssh('sudo systemctl list-units --type=service,timer --plain --no-legend | cut -d" " -f1')
    expect(running).toBe('systemd-journald.service\nsystemd-tmpfiles-setup.service\n')

    await ssh('sudo tee /etc/systemd/system/app.service; sudo systemctl enable --now app', UNIT)
    const reply = () => sandbox.dial(address, 7000).then(text, String)
    await expect.poll(reply, PATIENTLY).toBe('up')
    for (const [action, state] of [
      ['stopInstances', 'stopped'],
      ['startInstances', 'running'],
    ]) {
      await sandbox.ec2[action]({ InstanceIds: [InstanceId] })
      await expect.poll(async () => (await sandbox.describe(InstanceId)).State.Name, PATIENTLY).toBe(state)
    }
    await expect.poll(reply, PATIENTLY).toBe('up')
    expect(await ssh('cat /var/log/app; sudo systemctl reboot || systemctl is-active app')).toBe('stopped\nactive\n')
  })

  test('leaves no process and no cgroup when the sandbox is killed', async () => {
    const { home, inner } = delegatedTo('root', { 's.yml': SERVICE, 'app.service': UNIT })
    await home.ok(['up', 's.yml', '--sandbox'])
    const { pid } = await home.status()
    const family = familyOf(pid)
    expect(inner()).toHaveLength(1)
    process.kill(pid, 'SIGKILL')
    await expect.poll(() => [...family.filter(isRunning), ...inner()], PATIENTLY).toEqual([])
  })

  test('runs for an ordinary user who has a cgroup', async () => {
    const { home, inner } = delegatedTo('an ordinary user', { 's.yml': SERVICE, 'app.service': UNIT })
    await home.ok(['up', 's.yml', '--sandbox'])
    await home.ok(['exec', 's.yml', '--sandbox', '--', 'busctl list'])
    await home.ok(['sandbox', 'stop'])
    expect(inner()).toEqual([])
  })

  test('is named as the cause, with the way out, where it cannot run', async () => {
    const home = sandboxForTest(
      { 's.yml': SERVICE, 'app.service': UNIT, 'old.yml': stackWith({ service: 'name=app state=started' }) },
      'an ordinary user',
    )
    for (const file of ['s.yml', 'old.yml']) {
      const { exit, output } = await home.muster(['up', file, '--sandbox'])
      expect([exit, output]).toEqual([2, expect.stringMatching(/The sandbox runs no systemd here: .*cgroup.*sudo/)])
    }
  })

  test('says that the sandbox is why a task cannot work, and only then', async () => {
    const tasks = [
      { reboot: {} },
      { sysctl: { name: 'vm.swappiness', value: 7 } },
      { apt: { name: 'no-such-package' } },
      { get_url: { url: 'http://files.invalid/a', dest: '/tmp/a' } },
      { command: 'ls /nowhere' },
    ]
    const home = sandboxForTest({ 's.yml': stackWith(...tasks.map((task) => ({ ...task, ignore_errors: true }))) })
    const { stdout, output } = await home.ok(['up', 's.yml', '--sandbox'])
    expect(stdout.match(/ignoring/g)).toHaveLength(5)
    expect(output).toContain('a sandbox machine cannot reboot itself')
    expect(output.match(/^Sandbox machines \w+ \w+ \w+/gm)).toEqual([
      'Sandbox machines share your computer',
      'Sandbox machines have no internet',
      'Sandbox machines have no internet',
    ])
    expect(output).not.toContain('Check the name')
  })
})
