import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { check, launch, play, project } from '../support/stack.ts'

test('launches that a playbook starts with async are planned, and converge', async () => {
  const site = play(
    launch('{{ item }}', {}, { loop: ['a', 'b'], async: 100, poll: 0, register: 'jobs' }),
    {
      async_status: { jid: '{{ item.ansible_job_id }}' },
      loop: '{{ jobs.results }}',
      register: 'done',
      until: 'done is finished',
      retries: 500,
      delay: 0.1,
    },
    check("done | instances | map(attribute='name') == ['a', 'b']"),
    { shell: 'touch ran', async: 100, poll: 1 },
  )
  const { ok, names, cwd } = await project({ 'site.yml': site })
  expect((await ok('plan site.yml')).stdout).toContain('2 to create')
  expect([await names(), existsSync(join(cwd, 'ran'))]).toEqual([[], false])
  await ok('up site.yml')
  await ok('up site.yml')
  expect(await names()).toEqual(['a', 'b'])
})
