import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { openSsh } from '../connection/ssh/client-side.ts'
import { BIN, isolatedEnvironment, recap } from '../support/cli.ts'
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
    const added = {
      name: 'app',
      groups: 'apps',
      ansible_host: '{{ made.instances[0].private_ip_address }}',
      ansible_port: host.port,
      ansible_user: fleet.user,
      ansible_ssh_private_key_file: fleet.keyFile,
      ansible_ssh_common_args: `-o HostName=${host.address}`,
    }
    const site = [
      {
        hosts: 'localhost',
        gather_facts: false,
        tasks: [launch('app', {}, { register: 'made' }), { add_host: added }],
      },
      { hosts: 'apps', gather_facts: false, tasks: [{ raw: 'true' }] },
    ]
    const { ok, run, write, cwd, ec2, stateHome } = await project(
      { 'site.yml': JSON.stringify(site) },
      undefined,
      openSsh.env,
    )
    await ok('up site.yml')
    const env = { ...isolatedEnvironment(), ...ec2.env, ...openSsh.env, XDG_STATE_HOME: join(stateHome, '..') }
    const tool = (name, ...args) => promisify(execFile)(name, args, { cwd, env })

    write('config', (await ok('inventory site.yml --format ssh-config')).stdout)
    expect((await tool('ssh', '-F', 'config', 'app', 'uname -n')).stdout).toBe('h1\n')
    write('hosts.json', (await ok('inventory site.yml --format json')).stdout)
    write('ping.yml', JSON.stringify(site.slice(1)))
    expect(recap((await ok('run -i hosts.json ping.yml')).stdout).app.ok).toBe(1)
    expect((await ok('ssh site.yml --system-ssh -- uname -n')).stdout).toBe('h1\n')
    const atTerminal = tool('script', '-qec', `'${process.execPath}' '${BIN}' ssh site.yml`, '/dev/null')
    atTerminal.child.stdin.write('tty; exit\n')
    expect((await atTerminal.catch((error) => error)).stdout).toMatch(/\/dev\/pts\/\d/)

    await host.run(`rm /etc/ssh/ssh_host_*; ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key`)
    await expect(tool('ssh', '-F', 'config', 'app', 'true')).rejects.toThrow('Host key verification failed')
    const { exit, stderr } = await run('exec site.yml -- true')
    expect(exit).toBe(4)
    await tool('rm', /delete (\S+)\.$/m.exec(stderr)[1])
    await ok('exec site.yml -- true')
  })
})
