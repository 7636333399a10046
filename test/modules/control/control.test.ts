import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test, vi } from 'vitest'
import { recap } from '../../support/cli.ts'
import { localProject, playOf } from '../../support/local-play.ts'

describe.concurrent('control modules', () => {
  test.for([{ name: '{{ machine.public_ip }}' }, { name: 'web', ansible_host: '{{ machine.public_ip }}' }])(
    'add_host with a null address suggests the private one: %j',
    async (args, { expect }) => {
      const plays = [playOf('localhost', [{ add_host: args }], { vars: { machine: { public_ip: null } } })]
      const { exit, stderr } = await localProject(plays).run()
      expect([exit, stderr]).toEqual([2, expect.stringMatching(/site\.yml:\d+:\d+.*null[\s\S]*private_ip/)])
    },
  )

  test('wait_for_connection fails, saying how far it got', async ({ expect }) => {
    const { exit, stdout } = await localProject([playOf('gone', [{ wait_for_connection: { timeout: 4 } }])]).run()
    expect([exit, recap(stdout).gone.failed]).toEqual([2, 1])
    expect(stdout).toMatch(/refused/i)
  })

  test('a command with poll: 0 outlives the run, and a later run can ask for it', async ({ expect }) => {
    const start = {
      shell: 'until [ -e go ]; do sleep 0.05; done; echo said; touch done; exit 3',
      async: 100,
      poll: 0,
      register: 'job',
    }
    const note = { copy: { dest: 'jid', content: '{{ job.ansible_job_id }}' } }
    const ask = {
      async_status: { jid: "{{ lookup('file', 'jid') }}" },
      register: 'r',
      until: 'r is finished',
      retries: 100,
      delay: 0.1,
      failed_when: false,
    }
    const plays = [
      playOf('h1', [start, note], { tags: 'start' }),
      playOf('h1', [ask, { assert: { that: ['r.rc == 3', "r.stdout == 'said'"] } }], { tags: 'ask' }),
    ]
    const project = localProject(plays)
    expect((await project.run(['-t', 'start'])).exit).toBe(0)
    expect(existsSync(join(project.cwd, 'done'))).toBe(false)
    writeFileSync(join(project.cwd, 'go'), '')
    await vi.waitFor(() => readFileSync(join(project.cwd, 'done')), { timeout: 60_000 })
    const { exit, output } = await project.run(['-t', 'ask'])
    expect(exit, output).toBe(0)
  })

  test('any other async module is finished before the run ends', async ({ expect }) => {
    const project = localProject([playOf('h1', [{ copy: { dest: 'made', content: 'x' }, async: 100, poll: 0 }])])
    expect((await project.run()).exit).toBe(0)
    expect(readFileSync(join(project.cwd, 'made'), 'utf8')).toBe('x')
  })
})
