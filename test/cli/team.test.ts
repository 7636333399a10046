import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { generatePrivateKey, publicKeyOf } from '../../src/aws/ec2/key-material.ts'
import { BIN, recap, writeFiles } from '../support/cli.ts'
import { canRunSandbox, type Home, homeOf, ME } from '../support/sandbox.ts'
import { eventsIn } from '../support/stack.ts'

const stack = (more: object = {}, web: object = {}) =>
  JSON.stringify({
    stack: 'shop',
    authorized_keys: ['bob.pub'],
    instances: {
      gate: { vars: { ansible_become: true } },
      web: { count: 2, via: 'gate', vars: { tier: 'front', size: '08' }, ...web },
    },
    ...more,
  })

describe.skipIf(!(await canRunSandbox()))('a colleague with a home of their own', { sequential: true }, () => {
  let home: Home
  const file = (name: string) => join(home.home, name)
  const homeEnv = (name: string) => ({ HOME: file(name), XDG_STATE_HOME: file(`${name}/state`) })
  const words = (line: string, more: string[]) => [...line.split(' '), '--sandbox', ...more]
  const as =
    (name: string) =>
    (line: string, ...more: string[]) =>
      home.muster(words(line, more), homeEnv(name))
  const [bob, eve] = [as('bob'), as('eve')]
  const owner = (line: string, ...more: string[]) => home.muster(words(line, more))
  async function ok(running: ReturnType<typeof bob>) {
    const finished = await running
    expect(finished.exit, finished.output).toBe(0)
    return finished
  }
  const hosts = async () => eventsIn(await ok(bob('status --stack shop --json')), 'stack')[0].hosts

  beforeAll(async () => {
    const [bobs, eves] = [await generatePrivateKey('ed25519'), await generatePrivateKey('ed25519')]
    home = homeOf(ME, {
      's.yml': stack(),
      'bob.pub': `\ufeff# Bob's laptop\r\n${await publicKeyOf(bobs)}\r\n`,
      'bob/.ssh/id_ed25519': bobs,
      'eve/.ssh/id_ed25519': eves,
    })
    await ok(owner('up s.yml'))
    for (const name of ['bob', 'eve']) {
      mkdirSync(file(`${name}/state/muster`), { recursive: true })
      symlinkSync(home.sandboxFolder, file(`${name}/state/muster/sandbox`))
    }
  })
  afterAll(() => home.remove())

  test('finds the hosts by name and group, and reaches them through the jump host', async () => {
    expect((await hosts()).map(({ name, user, groups }) => `${name} ${user} ${groups}`)).toEqual([
      'gate-1 ubuntu gate',
      'web-1 ubuntu web',
      'web-2 ubuntu web',
    ])
    expect((await ok(bob('ssh --stack shop web-2', '--', 'id -un'))).stdout).toBe('ubuntu\n')
    expect((await ok(bob('exec --stack shop web:!web-2', '--', 'echo hi'))).stdout).toBe('web-1 | hi\n')
  })

  test('is shown output that starts with a NUL', async () => {
    expect((await ok(bob('exec --stack shop web-1', '--', "printf '\\0hi\\n'"))).stdout).toMatch(/^web-1 \| .*hi\n$/)
  })

  test('can still go by Name tags', async () => {
    expect((await ok(bob('exec --stack shop shop-g*', '--', 'echo hi'))).stdout).toBe('gate-1 | hi\n')
  })

  test('runs a playbook and a module on them, with their addresses', async () => {
    const that = ['instance_id is match("i-")', 'public_ip is defined', "hostvars['gate-1'].private_ip != private_ip"]
    writeFiles(home.home, { 'deploy.yml': JSON.stringify([{ hosts: 'web', tasks: [{ assert: { that } }] }]) })
    expect(recap((await ok(bob('run deploy.yml --stack shop'))).stdout)).toMatchObject({
      'web-1': { ok: 2 },
      'web-2': { ok: 2 },
    })
    const { privateIp } = (await hosts())[1]
    const { stdout } = await ok(bob('exec s.yml web-1', '-a', 'echo {{ private_ip }}'))
    expect(stdout).toBe(`web-1 | CHANGED | rc=0 >>\n${privateIp}\n`)
  })

  test("gets an inventory with the hosts' variables, from the file or from the last up", async () => {
    for (const printed of [await ok(bob('inventory s.yml')), await ok(owner('inventory --stack shop'))]) {
      writeFileSync(file('hosts.ini'), printed.stdout)
      const variables = JSON.parse((await ok(bob('inventory -i hosts.ini --host web-1'))).stdout)
      const { id, privateIp } = (await hosts())[1]
      expect(variables).toMatchObject({ tier: 'front', size: '08', instance_id: id, private_ip: privateIp })
    }
  })

  test('copies files and folders both ways', async () => {
    const odd = "it's $(x) `y`"
    writeFiles(home.home, { [`site/sub/${odd}`]: 'deep', 'site/big': Buffer.alloc(3_000_000, 'xy'), tool: '#!/bin/sh' })
    symlinkSync('/etc/hostname', file('site/name'))
    await ok(bob('cp s.yml site web:/tmp'))
    await ok(bob('cp s.yml web:/tmp/site back'))
    for (const { name, privateIp } of (await hosts()).slice(1)) {
      expect(readFileSync(file(`back/${name}/site/sub/${odd}`), 'utf8')).toBe('deep')
      expect(statSync(file(`back/${name}/site/big`)).size).toBe(3_000_000)
      expect(readFileSync(file(`back/${name}/site/name`), 'utf8')).toBe(`ip-${privateIp.replaceAll('.', '-')}\n`)
      expect(() => readlinkSync(file(`back/${name}/site/name`))).toThrow()
    }

    expect(await bob('cp s.yml tool web-1:/etc/tool')).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('--become'),
    })
    await ok(bob('exec s.yml web-1 -b', '--', 'install -m 640 -o ubuntu /dev/null /etc/tool'))
    await ok(bob('cp s.yml tool web-1:/etc/ -b'))
    expect((await ok(bob('ssh s.yml web-1', '--', 'stat -c "%a %U %s" /etc/tool'))).stdout).toBe('640 ubuntu 9\n')

    expect((await bob('cp s.yml web-1:/etc/shadow tool')).exit).toBe(2)
    expect(readFileSync(file('tool'), 'utf8')).toBe('#!/bin/sh')
  })

  test('opens a tunnel through the jump host to another host, and is told of a port that is taken', async () => {
    const serve =
      'mkdir /tmp/w; echo tunnelled >/tmp/w/page; setsid -f python3 -m http.server 8123 -d /tmp/w >/dev/null 2>&1'
    await ok(bob('exec s.yml web-2', '--', serve))
    const taken = createServer().listen(0, '127.0.0.1')
    await once(taken, 'listening')
    const { port } = taken.address()
    const line = `ssh s.yml web-1 -L ${port}:web-2:8123`
    expect(await bob(line)).toMatchObject({ exit: 1, stderr: expect.stringContaining('it is in use') })
    await once(taken.close(), 'close')

    const tunnel = spawn(process.execPath, [BIN, ...words(line, [])], {
      cwd: home.home,
      env: { ...home.env, ...homeEnv('bob') },
    })
    onTestFinished(() => void tunnel.kill())
    const page = () => fetch(`http://127.0.0.1:${port}/page`).then((answer) => answer.text(), String)
    await expect.poll(page, { timeout: 60_000, interval: 200 }).toBe('tunnelled\n')
    tunnel.kill('SIGINT')
    expect(await once(tunnel, 'exit')).toEqual([130, null])
  })

  test('stops some hosts, and starts them again', async () => {
    expect((await bob('stop s.yml')).stderr).toContain('Add --yes')
    await ok(bob('stop s.yml --limit web --yes'))
    expect((await hosts()).map(({ state }) => state)).toEqual(['running', 'stopped', 'stopped'])
    expect(await bob('run deploy.yml --stack shop')).toMatchObject({
      exit: 4,
      output: expect.stringContaining('web-1 is stopped'),
    })
    await ok(bob('stop s.yml --yes'))
    await ok(bob('start s.yml'))
    for (const who of [bob, owner]) await ok(who('exec s.yml web', '--', 'test -d /tmp/site'))
  })

  test('without a listed key, can plan but is refused at once otherwise', async () => {
    writeFileSync(file('s.yml'), stack({ plays: [{ hosts: 'web', tasks: [{ ping: null }] }] }))
    const planned = await ok(eve('plan s.yml --exit-code'))
    expect(planned.stdout).toContain('Not asked, since this machine could not log in: gate-1, web-1, web-2.')
    expect(await eve('ssh s.yml gate')).toMatchObject({ exit: 4, stderr: expect.stringContaining('authorized_keys') })
    expect(await eve('up s.yml')).toMatchObject({ exit: 1, stderr: expect.stringContaining('is not on this machine') })

    const eves = await publicKeyOf(readFileSync(file('eve/.ssh/id_ed25519'), 'utf8'))
    writeFileSync(file('s.yml'), stack({ authorized_keys: ['bob.pub', eves] }))
    expect(await eve('up s.yml')).toMatchObject({
      exit: 2,
      output: expect.stringContaining('have someone who can log in'),
    })
  })

  test('launches and replaces hosts with their own key, which is no drift and shuts nobody out', async () => {
    writeFileSync(file('s.yml'), stack({}, { count: 3 }))
    const before = await hosts()
    await ok(bob('up s.yml --recreate web-1 --prune --yes'))
    const after = await hosts()
    expect(after.map(({ id }) => before.some((each) => each.id === id))).toEqual([true, false, true, false])
    for (const who of [bob, owner]) {
      await ok(who('plan s.yml --exit-code'))
      await ok(who('exec s.yml', '--', 'true'))
    }
  })

  test.each([[[]], [undefined]])('is shut out of every host once authorized_keys is %j', async (authorized_keys) => {
    const count = `grep -c ${readFileSync(file('bob.pub'), 'utf8').match(/AAAA\S+/)[0]} .ssh/authorized_keys; true`
    const holders = async () => (await ok(owner('exec s.yml', '--', count))).stdout.match(/\| [1-9]/g)?.length ?? 0
    writeFileSync(file('s.yml'), stack({}, { count: 3 }))
    await ok(owner('up s.yml'))
    expect(await holders()).toBe(4)
    writeFileSync(file('s.yml'), stack({ authorized_keys }, { count: 3 }))
    await ok(owner('up s.yml'))
    expect(await holders()).toBe(0)
    expect((await bob('ssh s.yml gate', '--', 'true')).exit).toBe(4)
    expect((await ok(owner('up s.yml'))).stdout.includes('Let the team in')).toBe(authorized_keys !== undefined)
  })

  test('works on a stack whose own key is a file that only the owner has', async () => {
    const key = await generatePrivateKey('ed25519')
    const keyed = (count: number) =>
      JSON.stringify({ stack: 'keyed', key: 'team', authorized_keys: 'bob.pub', instances: { app: { count } } })
    writeFiles(home.home, { team: key, 'k.yml': keyed(1) })
    await ok(owner('up k.yml'))
    rmSync(file('team'))
    await ok(eve('plan k.yml --exit-code'))
    writeFileSync(file('k.yml'), keyed(2))
    await ok(bob('up k.yml'))
    writeFileSync(file('team'), key)
    await ok(owner('plan k.yml --exit-code'))
    await ok(eve('exec k.yml', '--', 'true'))
  })

  test('takes it all down', async () => {
    for (const name of ['s.yml', 'k.yml'])
      expect((await ok(bob(`down ${name} --yes`))).stdout).toContain('nothing is left')
  })
})
