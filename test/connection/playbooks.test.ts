import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folder, muster, recap, startMuster } from '../support/cli.ts'
import { canStartHosts } from '../support/hosts.ts'
import { eventually } from '../support/patience.ts'
import { useHosts } from '../support/use-hosts.ts'

describe.skipIf(!(await canStartHosts()))('playbooks on hosts with no Python', () => {
  const fleet = useHosts(1, { python: false })
  const play = (tasks) => [
    ['run', '-i', fleet.inventory, 'play.yml'],
    { cwd: folder({ 'play.yml': JSON.stringify([{ hosts: 'fleet', gather_facts: false, become: true, tasks }]) }) },
  ]
  const sleepers = async () => (await fleet.hosts[0].attempt('pgrep -fx "sleep 600"')).stdout

  test.each([
    [0, 4, { failed: 0, unreachable: 0 }],
    [1, 2, { failed: 1, unreachable: 0 }],
    [255, 2, { failed: 1, unreachable: 0 }],
  ])('raw with status %i beside a lost host exits %i', async (status, wanted, counters) => {
    const playbook = join(import.meta.dirname, 'raw-unreachable.yml')
    const { exit, output } = await muster(['run', '-i', fleet.inventory, playbook, '-e', `status=${status}`])
    expect(recap(output)).toMatchObject({ h1: counters, gone: { failed: 0, unreachable: 1 } })
    expect(exit).toBe(wanted)
  })

  test("a task's timeout kills the remote command, and the play goes on", async () => {
    const { output } = await muster(
      ...play([{ shell: 'sleep 600; :', timeout: 1, ignore_errors: true }, { command: 'true' }]),
    )
    expect(recap(output).h1).toMatchObject({ ok: 2, ignored: 1, unreachable: 0 })
    expect(await sleepers()).toBe('')
  })

  test('Ctrl-C stops the remote command, starts no other, and exits 130', async () => {
    const { child, finished } = startMuster(...play([{ command: 'sleep 600' }, { command: 'touch /tmp/next' }]))
    await eventually(async () => expect(await sleepers()).not.toBe(''))
    child.kill('SIGINT')
    const { exit, stdout } = await finished
    expect([exit, await sleepers(), await fleet.hosts[0].run('ls /tmp')]).toEqual([130, '', ''])
    expect(stdout).toContain('PLAY RECAP')
  })
})

describe.skipIf(!(await canStartHosts()))('a host that reboots', () => {
  const fleet = useHosts(1, { systemd: true })

  test('is reached again by the next task', async () => {
    const [host] = fleet.hosts
    const cwd = folder({
      'play.yml': `
        - hosts: fleet
          gather_facts: false
          become: true
          tasks:
            - command: systemd-run --on-active=0.3 --timer-property=AccuracySec=1ms systemctl reboot --force
            - {shell: 'until [ -e rebooted ]; do sleep 0.1; done', delegate_to: localhost, become: false}
            - command: test ! -e /run/first-boot`,
    })
    await host.run('touch /run/first-boot')
    const { finished } = startMuster(['run', '-i', fleet.inventory, 'play.yml'], { cwd })
    await eventually(() => host.run('test ! -e /run/first-boot && systemctl is-active -q multi-user.target'))
    writeFileSync(join(cwd, 'rebooted'), '')
    const { exit, output } = await finished
    expect(exit, output).toBe(0)
    expect(host.connections()).toBe(2)
  })
})
