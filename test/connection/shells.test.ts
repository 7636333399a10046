import { randomBytes } from 'node:crypto'
import { PassThrough } from 'node:stream'
import { describe, expect, test } from 'vitest'
import { MusterError, Unreachable } from '../../src/core/errors.ts'
import { toDict } from '../../src/core/value.ts'
import { raw } from '../../src/modules/host/commands/raw.ts'
import { canStartHosts } from '../support/hosts.ts'
import { eventually } from '../support/patience.ts'
import { useHosts } from '../support/use-hosts.ts'
import { relayTo } from './relay.ts'
import { floodContract, shellContract } from './shell-contract.ts'
import { connector, loginTo, output, run } from './support.ts'

const SET_UP = `
useradd -m -s /bin/sh app
echo 'app:app secret' | chpasswd; echo 'root:root secret' | chpasswd; echo "ec2-user:it's \\$ecret" | chpasswd
cat >/etc/sudoers.d/zz-test <<END
Defaults:admin,ec2-user requiretty
ec2-user ALL=(ALL) PASSWD: ALL
app ALL=(ALL) PASSWD: ALL
END
sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
for shell in fish tcsh; do useradd -m -p '*' -s /usr/bin/$shell $shell; echo "$shell ALL=(ALL) NOPASSWD: ALL" >>/etc/sudoers.d/zz-test; done
for user in app fish tcsh; do cp -r ~ubuntu/.ssh /home/$user/; chown -R $user /home/$user; done
noise='printf "welcome \\\\033[31m"; printf "no newline" >/dev/stderr'
mkdir -p ~fish/.config/fish; chown -R fish ~fish
for file in ~fish/.config/fish/config.fish ~tcsh/.cshrc ~ubuntu/.bashrc; do echo "$noise" >$file; done
`

describe.skipIf(!(await canStartHosts()))('shells on OpenSSH', () => {
  const fleet = useHosts(
    3,
    { python: false, packages: ['busybox', 'fish', 'tcsh'], setUp: SET_UP },
    async ({ hosts }) => {
      await hosts[1].run('ln -sf bash /bin/sh')
      await hosts[2].run('ln -sf busybox /bin/sh; for tool in cat head sleep; do ln -sf /bin/busybox /bin/$tool; done')
    },
  )
  const connect = (settings = {}, index = 0) =>
    connector().connect({ ...loginTo(fleet, fleet.hosts[index]), ...settings })
  const opener = (index, settings, become?) => () => {
    const connection = connect(settings, index)
    return () => connection.shell(become)
  }
  const sudo = (user, password?) => ({ method: 'sudo', user, password })
  const su = (user, password?) => ({ method: 'su', user, password })

  describe('dash, through the ssh program and sudo', () =>
    shellContract(opener(0, { transport: 'openssh' }, sudo('root'))))
  describe('bash, through a sudo that demands a terminal', () =>
    shellContract(opener(1, { user: 'admin' }, sudo('app'))))
  describe('busybox', () => shellContract(opener(2, {})))
  describe('a flood', () => floodContract(opener(0, {})))

  test.each(['ubuntu', 'fish', 'tcsh'])('the login shell and rc files of %s do no harm', async (user) => {
    const connection = connect({ user })
    expect(await run(connection.shell(), 'id -un')).toEqual({ status: 0, stdout: `${user}\n`, stderr: '' })
    const said = await raw.run(toDict({ cmd: 'echo hi' }), { connection, shell: connection.shell() })
    expect(said.fields).toMatchObject({ rc: 0, stdout: 'hi\n', stderr: '' })
    const awkward = { ...sudo('root'), flags: String.raw`-H -p "it's \ !1"` }
    expect(await run(connection.shell(awkward), 'id -un')).toEqual({ status: 0, stdout: 'root\n', stderr: '' })
  })

  test.each([
    ['sudo with a password', { user: 'app' }, sudo('root', 'app secret')],
    ['sudo with a password that it does not need', {}, sudo('app', 'echo unwanted')],
    ['sudo with a password and a terminal', { user: 'ec2-user' }, sudo('app', "it's $ecret")],
    ['sudo with a terminal from the ssh program', { user: 'admin', transport: 'openssh' }, sudo('root')],
    ['the login user, with no sudo at all', { user: 'root' }, { ...sudo('root'), executable: 'no-such-sudo' }],
    ['sudo -i', {}, { ...sudo('app'), flags: '-i' }],
    ['su to root', {}, su('root', 'root secret')],
    ['su to another user', {}, su('app', 'app secret')],
    ['su from root', { user: 'root' }, su('app')],
    ['sudo su -', {}, { ...su('app'), executable: 'sudo su -' }],
  ])('become: %s', async (_, settings, become) => {
    const shell = connect(settings).shell(become)
    const home = become.user === 'root' ? '/root' : `/home/${become.user}`
    expect(await run(shell, 'echo $(id -un) $HOME')).toEqual({
      status: 0,
      stdout: `${become.user} ${home}\n`,
      stderr: '',
    })
    expect(await output(shell, 'cat /proc/[0-9]*/cmdline')).not.toMatch(/ecret|unwanted/)
  })

  test.each([
    ['Missing sudo password', 'app', sudo('root')],
    ['Incorrect sudo password', 'app', sudo('root', 'wrong')],
    ['Missing sudo password', 'ec2-user', sudo('root')],
    ['Missing su password', 'app', su('root')],
    ['Incorrect su password', 'app', su('root', 'wrong')],
    ['unknown user', 'ubuntu', sudo('nobody-at-all')],
    ['not found', 'ubuntu', { ...sudo('root'), executable: 'no-such-sudo' }],
    ['not supported', 'ubuntu', { method: 'pbrun', user: 'root' }],
  ])('become fails, and the host stays reachable: %s (%s)', async (message, user, become) => {
    const connection = connect({ user })
    const error = await run(connection.shell(become), ':').catch((error) => error)
    expect(error.message).toContain(message)
    expect([error instanceof MusterError, error instanceof Unreachable]).toEqual([true, false])
    expect(await output(connection.shell(), 'id -un')).toBe(user)
  })

  test('a shell behind a terminal is heard even if its first words come with the news that it started', async () => {
    const { port } = await relayTo(fleet.hosts[0], { gatherMs: 250 })
    const connection = connect({ user: 'admin', address: '127.0.0.1', port })
    expect(await output(connection.shell(sudo('root')), 'id -un')).toBe('root')
  })

  test('many users of a sudo that demands a terminal stay within the channels that sshd allows', async () => {
    const connection = connect({ user: 'admin' })
    const said = await Promise.all(Array.from({ length: 12 }, () => output(connection.shell(sudo('root')), 'id -un')))
    expect(said).toEqual(Array(12).fill('root'))
    expect(await fleet.hosts[0].run('grep "no more sessions" /run/sshd.log || find /tmp -type p')).toBe('')
  })

  test('stdin and the environment are on no command line', async () => {
    const options = { stdin: 'hush-1', environment: new Map([['TOKEN', 'hush-2']]), foreign: true }
    const commandLines = await output(connect().shell(sudo('root')), 'cat /proc/[0-9]*/cmdline', options)
    expect(commandLines).toContain('sudo')
    expect(commandLines).not.toContain('hush')
  })

  test('a script is stopped before it sees the end of an input that a lost link cut short', async () => {
    const [host] = fleet.hosts
    const stdin = new PassThrough()
    stdin.write(randomBytes(100_000))
    const copy = run(connect().shell(), 'cat >/tmp/part; mv /tmp/part /tmp/whole', { stdin }).catch((error) => error)
    await eventually(() => host.run('test $(wc -c </tmp/part) = 100000'))
    await host.dropConnections()
    expect(await copy).toBeInstanceOf(Unreachable)
    await eventually(() => host.run('! pgrep -u ubuntu -r R,S,T'))
    expect(await host.run('ls /tmp/part /tmp/whole || :')).toBe('/tmp/part\n')
  })

  test('a detached child outlives the connection, and its terminal', async () => {
    const connection = connect({ user: 'admin' })
    const pid = await output(connection.shell(sudo('root')), 'sleep 600 >/dev/null 2>&1 & echo $!', { foreign: true })
    await connection.reset()
    await eventually(() => fleet.hosts[0].run('! pgrep -r R,S,T -x "sudo|sshd"'))
    expect(await fleet.hosts[0].run(`ps -o stat= ${pid}`)).toMatch(/^S/)
  })
})
