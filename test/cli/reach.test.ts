import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { rmSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { openSsh } from '../connection/ssh/client-side.ts'
import { BIN, folder, isolatedEnvironment, recap } from '../support/cli.ts'
import { tagsOf } from '../support/ec2.ts'
import { canStartHosts } from '../support/hosts.ts'
import { canRunSandbox, type Home, homeOf, ME } from '../support/sandbox.ts'
import { launch, play, project } from '../support/stack.ts'
import { useHosts } from '../support/use-hosts.ts'

const STACK = `
stack: shop
ssh_from: 127.0.0.0/8
defaults: {image: ubuntu-24.04, type: t3.micro}
instances: {web: {count: 2}, db: {}}
`

describe.skipIf(!(await canRunSandbox()))("a stack's hosts in the sandbox", () => {
  let home: Home
  const muster = (command: string, ...more: string[]) => home.muster([...command.split(' '), '--sandbox', ...more])
  const lines = (text: string) => text.trimEnd().split('\n').sort()
  beforeAll(async () => {
    home = homeOf(ME, { 'stack.yml': STACK, 'ping.yml': '[{hosts: web, gather_facts: false, tasks: [raw: "true"]}]' })
    const { exit, output } = await muster('up stack.yml')
    expect(exit, output).toBe(0)
  })
  afterAll(() => home.remove())

  test('exec names the host on each line, and disarms control characters', async () => {
    const { exit, stdout } = await muster('exec stack.yml', '--', 'printf', String.raw`'a\n\033[2J'`)
    const wanted = ['db-1 ', 'web-1', 'web-2'].flatMap((host) => [`${host} | \\u001b[2J`, `${host} | a`])
    expect([exit, lines(stdout)]).toEqual([0, wanted])
  })

  test('exec takes a pattern and --become, and exits 2 on any status but 0', async () => {
    const { exit, stdout, stderr } = await muster(
      'exec --stack shop web:!web-1 -b',
      '--',
      'id -u; echo oh >&2; exit 255',
    )
    expect([exit, stdout, stderr]).toEqual([2, 'web-2 | 0\n', 'web-2 | oh\nweb-2 | failed: status 255\n'])
  })

  test('exec --json prints an event for each host', async () => {
    const { stdout } = await muster('exec stack.yml --json --limit db', 'echo hi')
    expect(JSON.parse(stdout)).toMatchObject({ host: 'db-1', outcome: 'changed', result: { rc: 0, stdout: 'hi\n' } })
  })

  test('a mistyped name runs nothing', async () => {
    const { exit, stdout, stderr } = await muster('exec stack.yml all:!bd', '--', 'echo ran')
    expect([exit, stdout]).toEqual([1, ''])
    expect(stderr).toContain('"bd" matches no host of shop')
  })

  test('ssh wants one host, and passes on stdin and the status', async () => {
    expect((await muster('ssh stack.yml web')).stderr).toContain('which host: web-1, web-2?')
    const piped = `echo 41 | "$0" "$1" ssh --sandbox stack.yml db -- 'read n; echo $((n + 1)); exit 7'`
    expect(await home.run(['sh', '-c', piped, process.execPath, BIN])).toMatchObject({ exit: 7, stdout: '42\n' })
  })

  test('inventory prints INI that a playbook can use', async () => {
    writeFileSync(join(home.home, 'hosts.ini'), (await muster('inventory stack.yml')).stdout)
    const { output } = await muster('run -i hosts.ini ping.yml')
    expect(recap(output)).toEqual({
      'web-1': expect.objectContaining({ ok: 1 }),
      'web-2': expect.objectContaining({ ok: 1 }),
    })
  })
})

const NEW_HOST_KEY = `rm /etc/ssh/ssh_host_*; ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key`
const PING = { hosts: 'apps', gather_facts: false, tasks: [{ raw: 'true' }] }

/** A playbook whose instance is in truth the test host. */
function siteOn({ hosts: [host], user, keyFile }) {
  const add_host = {
    name: 'app',
    groups: 'apps',
    ansible_host: '{{ made.instances[0].private_ip_address }}',
    ansible_port: host.port,
    ansible_user: user,
    ansible_ssh_private_key_file: keyFile,
    ansible_ssh_common_args: `-o HostName=${host.address}`,
  }
  const tasks = [launch('app', {}, { register: 'made' }), { add_host }]
  return JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }, PING])
}

describe.skipIf(!openSsh || !(await canStartHosts()))("a stack's host on OpenSSH", () => {
  const fleet = useHosts(1, { python: false })

  test('that shares its name with another goes by its id, and the name means both', async () => {
    const { ok, run, live } = await project({ 'site.yml': play(launch('twin', { count: 2 })) })
    await ok('up site.yml')
    const ids = (await live()).map(({ InstanceId }) => InstanceId).sort()
    const { stderr } = await run('ssh site.yml twin')
    expect(stderr.match(/i-\w+/g).sort()).toEqual(ids)
  })

  test('is reached by other tools and at a terminal, with its pinned key, until that changes', async () => {
    const [host] = fleet.hosts
    const { ok, run, write, cwd, ec2, stateHome } = await project({ 'site.yml': siteOn(fleet) }, undefined, openSsh.env)
    await ok('up site.yml')
    const env = { ...isolatedEnvironment(), ...ec2.env, ...openSsh.env, XDG_STATE_HOME: join(stateHome, '..') }
    const tool = (name, ...args) => promisify(execFile)(name, args, { cwd, env })

    write('config', (await ok('inventory site.yml --format ssh-config')).stdout)
    expect((await tool('ssh', '-F', 'config', 'app', 'uname -n')).stdout).toBe('h1\n')
    write('hosts.json', (await ok('inventory site.yml --format json')).stdout)
    write('ping.yml', JSON.stringify([PING]))
    expect(recap((await ok('run -i hosts.json ping.yml')).stdout).app.ok).toBe(1)
    expect((await ok('ssh site.yml --system-ssh -- uname -n')).stdout).toBe('h1\n')
    const atTerminal = tool('script', '-qec', `'${process.execPath}' '${BIN}' ssh site.yml`, '/dev/null')
    atTerminal.child.stdin.write('tty; exit\n')
    expect((await atTerminal.catch((error) => error)).stdout).toMatch(/\/dev\/pts\/\d/)

    await host.run(NEW_HOST_KEY)
    await expect(tool('ssh', '-F', 'config', 'app', 'true')).rejects.toThrow('Host key verification failed')
    const { exit, stderr } = await run('exec site.yml -- true')
    expect(exit).toBe(4)
    await tool('rm', /delete (\S+)\.$/m.exec(stderr)[1])
    await ok('exec site.yml -- true')
  })

  test("has its key checked at a colleague's first login, by muster, by ssh and by an inventory", async () => {
    const [host] = fleet.hosts
    const { ok, run, write, cwd } = await project({ 'site.yml': siteOn(fleet) }, undefined, openSsh.env)
    await ok('up site.yml')
    const own = ['--private-key', fleet.keyFile, '--ssh-common-args', `-o HostName=${host.address}`]
    const firstTime = (line: string, ...more: string[]) =>
      run([...line.split(' '), 'site.yml', ...own, ...more], { env: { HOME: folder() } })
    async function exits() {
      write('config', (await firstTime('inventory', '--format', 'ssh-config')).stdout)
      const byConfig = promisify(execFile)('ssh', ['-F', 'config', 'app', 'true'], { cwd, env: openSsh.env })
      const logins = [
        firstTime('ssh', 'app', 'true'),
        firstTime('ssh', '--system-ssh', 'app', 'true'),
        firstTime('exec', '--system-ssh', 'apps', 'true'),
      ]
      return Promise.all([
        byConfig.then(
          () => 0,
          ({ code }) => code,
        ),
        ...logins.map(async (each) => (await each).exit),
      ])
    }
    expect(await exits()).toEqual([0, 0, 0, 0])
    await host.run(NEW_HOST_KEY)
    expect(await exits()).toEqual([255, 4, 255, 4])
    expect((await firstTime('ssh', 'app', 'true')).stderr).toContain("delete the instance's tag muster:host-key")

    // Whoever knows of the new key accepts it for everyone.
    rmSync(/delete (\S+)\.$/m.exec((await run('exec site.yml -- true')).stderr)[1])
    await ok('exec site.yml -- true')
    expect(await exits()).toEqual([0, 0, 0, 0])
  })

  test('that lacks its tags, as one of an earlier release does, gains them at the next up', async () => {
    const { ok, ec2, live, ids } = await project({ 'site.yml': siteOn(fleet) }, undefined, openSsh.env)
    await ok('up site.yml')
    const tags = tagsOf((await live())[0])
    const keys = ['muster:host', 'muster:groups', 'muster:host-key']
    expect(Object.keys(tags)).toEqual(expect.arrayContaining(keys))
    await ec2.client.deleteTags({ Resources: await ids(), Tags: keys.map((Key) => ({ Key })) })
    await ok('up site.yml')
    await ok('up site.yml')
    expect([tagsOf((await live())[0]), ec2.calls.CreateTags]).toEqual([tags, 2])
  })

  test.each([[[]], [['--system-ssh']]])('is the far end of a tunnel, with %j', async (more) => {
    const { ok, start } = await project({ 'site.yml': siteOn(fleet) }, undefined, openSsh.env)
    await ok('up site.yml')
    const [far, near] = [createServer((socket) => socket.pipe(socket)), createServer()]
    await Promise.all([far, near].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')))
    onTestFinished(() => void far.close())
    const [farPort, nearPort] = [far, near].map((server) => server.address().port)
    await once(near.close(), 'close')
    await fleet.hosts[0].reach(farPort)
    const { child } = start(['ssh site.yml -N -L', `${nearPort}:127.0.0.1:${farPort}`, ...more].join(' '))
    onTestFinished(() => void child.kill())
    const echoed = () =>
      new Promise((resolve) => {
        const socket = connect(nearPort, '127.0.0.1').on('error', resolve)
        socket.once('data', (bytes) => resolve(socket.destroy() && `${bytes}`)).write('ping')
      })
    await expect.poll(echoed, { timeout: 60_000, interval: 200 }).toBe('ping')
  })
})
