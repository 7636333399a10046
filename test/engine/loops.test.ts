import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

describe.concurrent('a loop', () => {
  test('sees what an earlier item changed, though their looks at the host went together', async ({ expect }) => {
    const edit = {
      lineinfile: { path: 'list', create: true, line: '{{ item }}' },
      loop: ['a', 'a', 'b', 'b', 'a', 'c'],
      register: 'r',
    }
    const changes = {
      assert: { that: "r.results | map(attribute='changed') == [true, false, true, false, false, true]" },
    }
    const project = localProject([playOf('h1', [edit, changes])])
    const { exit, output } = await project.run()
    expect(exit, output).toBe(0)
    expect(readFileSync(join(project.cwd, 'list'), 'utf8')).toBe('a\nb\nc\n')
  })

  test('goes one by one when an item reads its own register, even through a variable', async ({ expect }) => {
    const chain = {
      file: { path: '{{ last }}/{{ item }}', state: 'directory' },
      vars: { last: "{{ made.path | default('.') }}" },
      loop: ['a', 'b', 'c'],
      register: 'made',
    }
    const { exit, output } = await localProject([playOf('h1', [chain, { command: 'test -d a/b/c' }])]).run()
    expect(exit, output).toBe(0)
  })

  test('exits 2, not 4, when one item fails and a later one loses its host', async ({ expect }) => {
    const task = { command: 'false', delegate_to: '{{ item }}', loop: ['h2', 'gone'] }
    expect((await localProject([playOf('h1', [task])]).run()).exit).toBe(2)
  })

  test('takes a list that was written as text, and a bare variable, each with a warning', async ({ expect }) => {
    const tasks = [
      { debug: { msg: 'text {{ item }}' }, loop: '{{ written }}' },
      { debug: { msg: 'bare {{ item }}' }, with_items: 'outer.names' },
    ]
    const vars = { n: 2, written: '[1, {{ n }}]', outer: { names: ['x', 'y'] } }
    const { stdout, stderr } = await localProject([playOf('h1', tasks, { vars })]).run()
    expect(stdout.match(/(text|bare) \w/g)).toEqual(['text 1', 'text 2', 'bare x', 'bare y'])
    expect(stderr.match(/is an old form/g)).toHaveLength(2)
  })
})
