import { expect, test } from 'vitest'
import { playOf } from '../support/local-play.ts'
import { launch, project } from '../support/stack.ts'

const site = (hosts: string) =>
  JSON.stringify([
    playOf('localhost', [
      launch('web', {}, { register: 'launched' }),
      { add_host: { name: 'web', groups: 'all_new, fresh' }, when: 'launched is changed' },
    ]),
    playOf(hosts, [{ debug: null }]),
  ])

test('under up, a misspelt group is an error, and one whose add_host was skipped is not', async () => {
  const { run, ok, write } = await project({ 'site.yml': site('fersh') })
  expect(await run('up site.yml')).toMatchObject({ exit: 1, stderr: expect.stringContaining('Did you mean "fresh"?') })
  write('site.yml', site('fresh'))
  await ok('up site.yml')
  expect((await ok('up site.yml')).stdout).toContain('no hosts matched')
  // Only the run can work this one out.
  write('site.yml', site("{{ lookup('env', 'UNSET') or 'fersh' }}"))
  expect(await run('up site.yml')).toMatchObject({ exit: 1, stdout: expect.stringContaining('Still running') })
})
