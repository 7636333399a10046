import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { PATIENTLY } from '../support/patience.ts'
import { canRunSandbox, familyOf, isRunning, ME, runAs, sandboxForTest } from '../support/sandbox.ts'
import { outputOf } from '../support/tools/cache.ts'
import { startWithKey } from './instances.ts'

const START = ['sandbox', 'start', '--api-only', '--json']
const machines = await canRunSandbox()

describe('muster sandbox', () => {
  test('starts once, shows its endpoint and instances, and stops', async () => {
    const home = sandboxForTest()
    expect(await home.muster(['sandbox', 'status'])).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining('not running'),
    })
    const racers = await Promise.all([1, 2, 3].map(() => home.muster(START)))
    const sandbox = await startWithKey(home)
    expect(racers.map(({ stdout }) => JSON.parse(stdout).pid)).toEqual([sandbox.pid, sandbox.pid, sandbox.pid])

    const { PublicIpAddress } = await sandbox.launch()
    await expect(sandbox.dial(PublicIpAddress, 22, 'ssh')).rejects.toMatchObject({ code: 'ECONNREFUSED' })
    const { stdout } = await home.muster(['sandbox', 'status'])
    expect(stdout).toContain(`Endpoint   ${sandbox.endpoint}\n`)
    expect(stdout).toContain('Instances  1 running')

    const other = await home.muster(['sandbox', 'start', '--fault', 'lag'])
    expect(other).toMatchObject({ exit: 1, stderr: expect.stringContaining('already running with other settings') })

    expect((await home.muster(['sandbox', 'stop'])).stdout).toContain('has stopped')
    await expect(sandbox.dial(PublicIpAddress, 22)).rejects.toThrow('The sandbox has stopped')
  })

  test('passes its boot time and faults to the API', async () => {
    const sandbox = await startWithKey(sandboxForTest(), ['--api-only', '--boot-seconds', '600', '--fault', 'capacity'])
    expect((await sandbox.launch()).State.Name).toBe('pending')
    const large = sandbox.ec2.runInstances({
      ImageId: 'ami-12345678',
      InstanceType: 't3.large',
      MinCount: 1,
      MaxCount: 1,
    })
    await expect(large).rejects.toMatchObject({ name: 'InsufficientInstanceCapacity' })
  })

  test('exits by itself when idle, but not while it has an instance', async () => {
    const [busy, idle] = [sandboxForTest(), sandboxForTest()]
    const flags = ['--api-only', '--idle-seconds', '3']
    const sandbox = await startWithKey(busy, flags)
    await sandbox.launch()
    const { pid } = JSON.parse((await idle.muster(['sandbox', 'start', '--json', ...flags])).stdout)
    await expect.poll(() => isRunning(pid), PATIENTLY).toBe(false)
    expect((await busy.status()).instances.running).toBe(1)
  })

  test('exits when its folder is removed', async () => {
    const home = sandboxForTest()
    const { pid } = JSON.parse((await home.muster(START)).stdout)
    rmSync(home.sandboxFolder, { recursive: true })
    await expect.poll(() => isRunning(pid), PATIENTLY).toBe(false)
  })

  test.runIf(process.platform === 'linux')('works in a state folder whose path is too long for a socket', async () => {
    const home = sandboxForTest()
    const XDG_STATE_HOME = join(home.home, 'a, b: '.repeat(30))
    expect((await home.muster(START, { XDG_STATE_HOME })).exit).toBe(0)
    expect(statSync(join(XDG_STATE_HOME, 'muster/sandbox/control.sock')).isSocket()).toBe(true)
    expect((await home.muster(['sandbox', 'stop'], { XDG_STATE_HOME })).stdout).toContain('has stopped')
  })

  test.runIf(ME === 'root')('lets no other user in, by its endpoint or its socket', async () => {
    const home = sandboxForTest()
    await outputOf('chmod', ['755', home.home])
    const { endpoint } = JSON.parse((await home.muster(START)).stdout)
    const knock = `fetch('${endpoint}').then(({ status }) => require('net').connect('${home.sandboxFolder}/control.sock')
      .on('error', ({ code }) => console.log(status, code)).on('connect', () => console.log(status, 'open') || process.exit()))`
    const knockAs = (who) => outputOf('env', runAs(who, [process.execPath, '-e', knock]))
    expect(await knockAs('an ordinary user')).toBe('403 EACCES\n')
    expect(await knockAs('root')).toMatch(/^(?!403)\d+ open\n$/)
    expect((await fetch(endpoint, { headers: { origin: 'http://localhost' } })).status).toBe(403)
  })
})

describe.skipIf(!machines)('muster sandbox, with machines', () => {
  async function withBusyMachine() {
    const home = sandboxForTest()
    const sandbox = await startWithKey(home)
    await sandbox.ssh((await sandbox.launch()).PublicIpAddress, 'setsid sleep 1000 > /dev/null 2>&1 &')
    const family = familyOf(sandbox.pid)
    // The sandbox, unshare, the machine's process 1 and the sleeper.
    expect(family.length).toBeGreaterThanOrEqual(4)
    return { home, family, pid: sandbox.pid }
  }

  test('leaves no process and no image when stopped', async () => {
    const { home, family, pid } = await withBusyMachine()
    await home.muster(['sandbox', 'stop'])
    expect(family.filter((each) => each !== pid && isRunning(each))).toEqual([])
    expect(readdirSync(home.sandboxFolder)).toEqual(['log'])
    await expect.poll(() => isRunning(pid), PATIENTLY).toBe(false)
  })

  test('takes its machines with it when killed, and can start again', async () => {
    const { home, family, pid } = await withBusyMachine()
    process.kill(pid, 'SIGKILL')
    await expect.poll(() => family.filter(isRunning), PATIENTLY).toEqual([])
    expect((await home.muster(['sandbox', 'start'])).stdout).toContain('Instances  none')
  })

  test('refuses where user namespaces are forbidden, and says what to do', async () => {
    const home = sandboxForTest()
    const forbidden = 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"'
    const start = [process.execPath, join(home.root, 'bin/run.js'), 'sandbox', 'start']
    // The limit is that of the new namespace alone.
    const { exit, stderr } = await home.run([
      'unshare',
      '--user',
      '--map-root-user',
      'sh',
      '-ec',
      forbidden,
      'sh',
      ...start,
    ])
    expect(exit).toBe(1)
    expect(stderr).toMatch(/cannot confine a machine here[\s\S]*user namespaces[\s\S]*--api-only/)
    expect(existsSync(join(home.sandboxFolder, 'control.sock'))).toBe(false)
  })
})
