import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Interrupted, Unreachable } from '../../src/core/errors.ts'
import { canStartHosts } from '../support/hosts.ts'
import { eventually } from '../support/patience.ts'
import { useHosts } from '../support/use-hosts.ts'
import { relayTo } from './relay.ts'
import { connector, loginTo, output, run } from './support.ts'

describe.skipIf(!(await canStartHosts()))('the link to a host', () => {
  const fleet = useHosts(2, { python: false }, async ({ hosts }) => {
    await hosts[1].run('echo MaxSessions 1 >/etc/ssh/sshd_config.d/test.conf')
  })
  async function relayed(settings = {}) {
    const relay = await relayTo(fleet.hosts[0])
    return {
      relay,
      connection: connector().connect({ ...loginTo(fleet), address: '127.0.0.1', port: relay.port, ...settings }),
    }
  }

  test('calls made without waiting cost one round trip, small stdin and sudo included', async () => {
    const { relay, connection } = await relayed({ sshArguments: ['-F', '/dev/null', '-o', 'ServerAliveInterval=600'] })
    const root = () => connection.shell({ method: 'sudo', user: 'root' })
    await run(root(), ':')
    const [shell, before] = [root(), relay.roundTrips]
    const numbers = Array.from({ length: 20 }, (_, index) => String(index))
    expect(
      await Promise.all(numbers.map((stdin, index) => output(shell, 'cat', { stdin, foreign: index % 5 === 0 }))),
    ).toEqual(numbers)
    expect(relay.roundTrips - before).toBe(1)
  })

  test.each(['ssh', 'openssh'])(
    '%s: a lost link is unreachable, the command is not repeated, and the next reconnects',
    async (transport) => {
      const [host] = fleet.hosts
      const shell = connector()
        .connect({ ...loginTo(fleet), transport })
        .shell()
      const lost = run(shell, `echo once >>/tmp/${transport}; sleep 5`).catch((error) => error)
      await eventually(() => host.run(`test -s /tmp/${transport}`))
      await host.dropConnections()
      expect(await lost).toBeInstanceOf(Unreachable)
      expect(await output(shell, `cat /tmp/${transport}`)).toBe('once')
    },
  )

  test('keepalives turn a silent link into unreachable', async () => {
    const sshArguments = ['-F', '/dev/null', '-o', 'ServerAliveInterval=1', '-o', 'ServerAliveCountMax=1']
    const { relay, connection } = await relayed({ sshArguments })
    await run(connection.shell(), ':')
    relay.freeze()
    const error = await run(connection.shell(), ':').catch((error) => error)
    expect(error).toBeInstanceOf(Unreachable)
    expect(error.message).toContain('no answer in 2 s')
  })

  test('a host that rebooted unnoticed while the link was idle is reached again', async () => {
    const { relay, connection } = await relayed({ timeoutSeconds: 2 })
    await run(connection.shell(), ':')
    relay.freeze()
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000)
    onTestFinished(() => clock.mockRestore())
    expect(await output(connection.shell(), 'echo back')).toBe('back')
  })

  test('more users than sshd allows channels share one login', async () => {
    const before = fleet.hosts[0].connections()
    const connection = connector().connect(loginTo(fleet))
    const said = await Promise.all(Array.from({ length: 30 }, () => output(connection.shell(), 'sleep 0.1; echo ok')))
    expect(said).toEqual(Array(30).fill('ok'))
    expect(fleet.hosts[0].connections() - before).toBe(1)
  })

  test('with MaxSessions 1, users take turns and commands can still be stopped', async () => {
    const host = fleet.hosts[1]
    const connection = connector().connect(loginTo(fleet, host))
    const shells = [undefined, 'root', 'admin', undefined].map((user) =>
      connection.shell(user && { method: 'sudo', user }),
    )
    expect(await Promise.all(shells.map((shell) => output(shell, 'id -un')))).toEqual([
      'ubuntu',
      'root',
      'admin',
      'ubuntu',
    ])
    const controller = new AbortController()
    const stopped = run(connection.shell(), 'sleep 601', { signal: controller.signal }).catch((error) => error)
    await eventually(() => host.run('pgrep -x sleep -u ubuntu'))
    controller.abort('stop')
    expect(await stopped).toBe('stop')
    expect((await host.attempt('pgrep -x sleep -u ubuntu -r S')).stdout).toBe('')
    expect(await output(connection.shell(), 'echo on')).toBe('on')
  })

  test("the run's signal stops remote commands and starts no more", async () => {
    const [host] = fleet.hosts
    const controller = new AbortController()
    const shell = connector({ signal: controller.signal })
      .connect(loginTo(fleet))
      .shell({ method: 'sudo', user: 'root' })
    const stopped = run(shell, 'sleep 602', { foreign: true }).catch((error) => error)
    await eventually(() => host.run('pgrep -fx "sleep 602"'))
    controller.abort(new Interrupted('SIGINT'))
    expect(await stopped).toBeInstanceOf(Interrupted)
    expect((await host.attempt('pgrep -fx "sleep 602"')).stdout).toBe('')
    await expect(run(shell, ':')).rejects.toBeInstanceOf(Interrupted)
  })

  test('a new group shows in reopened shells under sudo, and after a reset for the login itself', async () => {
    const connection = connector().connect({ ...loginTo(fleet), user: 'admin' })
    const groups = (become?) => output(connection.shell(become), 'id -Gn')
    const asOther = { method: 'sudo', user: 'ec2-user' }
    await Promise.all([groups(), groups(asOther)])
    await fleet.hosts[0].run('groupadd late; usermod -aG late admin; usermod -aG late ec2-user')
    await connection.reopenShells()
    expect((await fleet.hosts[0].attempt('pgrep -u ec2-user')).stdout).toBe('')
    expect(await groups(asOther)).toContain('late')
    await connection.reset()
    expect(await groups()).toContain('late')
  })
})
