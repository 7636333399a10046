// What a roll does on hosts, with the sandbox's machines.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { canRunSandbox, homeOf, ME } from '../../support/sandbox.ts'
import { eventsIn, stackFile } from '../../support/stack.ts'

function sandboxed() {
  const home = homeOf(ME)
  onTestFinished(home.remove)
  const run = (command: string) => home.muster([...command.split(' '), '--sandbox'])
  return {
    run,
    muster: home.muster,
    write: (group: object, ...tasks: object[]) =>
      writeFileSync(
        join(home.home, 's.yml'),
        stackFile({ web: group }, { wait: true, plays: [{ hosts: 'web', gather_facts: false, tasks }] }),
      ),
    hosts: async () => eventsIn(await run('status s.yml --json'), 'stack')[0].hosts,
  }
}

describe.skipIf(!(await canRunSandbox()))('on machines', () => {
  test('health gates up and each batch, and a failed successor can be logged in to', async () => {
    const { run, muster, write, hosts } = sandboxed()
    const group = {
      type: '{{ size | default("t3.micro") }}',
      health: { command: 'grep {{ private_ip }} ok', timeout: 1 },
    }
    write(group, { copy: { dest: 'ok', content: '{{ private_ip }}' }, when: 'broken is undefined' })
    expect(await run('up s.yml -e broken=1')).toMatchObject({
      exit: 2,
      output: expect.stringContaining('not healthy after 1 s'),
    })
    expect((await run('up s.yml')).exit).toBe(0)
    const [old] = await hosts()
    expect((await run('up s.yml -e size=t3.small --replace --yes -e broken=1')).exit).toBe(2)
    const [, successor] = await hosts()
    expect(successor).toMatchObject({ name: 'web-1', succeeds: old.id })
    const hasFile = async (host: string) => (await muster(['ssh', 's.yml', host, '--sandbox', '--', 'test -e ok'])).exit
    expect([await hasFile('web-1'), await hasFile(successor.id)]).toEqual([0, 1])
    expect((await run('up s.yml -e size=t3.small --replace --yes')).exit).toBe(0)
    expect(await hosts()).toMatchObject([{ id: successor.id, succeeds: null, rolling: false }])
  })

  test('health takes a port, or a page', async () => {
    const { run, write } = sandboxed()
    const server = `require('http').createServer((q, r) => r.writeHead(q.url === '/up' ? 200 : 503).end()).listen(8080)`
    const serve = [
      { copy: { dest: 'server.js', content: server } },
      { shell: `nohup ${process.execPath} server.js >/dev/null 2>&1 &` },
    ]
    write({ health: { port: 8080, timeout: 1 } })
    expect(await run('up s.yml')).toMatchObject({
      exit: 2,
      output: expect.stringContaining(':8080: connection refused'),
    })
    write({ health: { port: 8080, path: '/up' } }, ...serve)
    expect((await run('up s.yml')).exit).toBe(0)
    write({ health: { port: 8080 } })
    expect((await run('up s.yml')).exit).toBe(0)
    write({ health: { port: 8080, path: '/down', timeout: 2 } })
    expect(await run('up s.yml')).toMatchObject({ exit: 2, output: expect.stringContaining('HTTP Error 503') })
  })

  test("a resize keeps the data, and turns to the file system once, before the play's tasks", async () => {
    const { run, write } = sandboxed()
    write({}, { copy: { dest: 'data', content: 'kept' } })
    await run('up s.yml')
    write({ type: 't3.small', disk: 20 }, { name: 'Read', command: 'grep kept data' })
    const resized = await run('up s.yml --resize --yes')
    expect(resized).toMatchObject({ exit: 0, stdout: expect.stringMatching(/Grow the file systems.*TASK \[Read\]/s) })
    // A machine has no block devices.
    expect(resized.stderr).toContain('is not grown: no disk there is vol-')
    expect((await run('up s.yml')).output).not.toMatch(/grow/i)
  })
})
