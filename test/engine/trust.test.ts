import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

const CODE = "lookup('pipe', 'touch ran')"

test("a host's text is never run, wherever a playbook puts it", async () => {
  const uses = (text: string) => [
    { debug: { msg: text } },
    { debug: { var: text } },
    { debug: null, when: text },
    { debug: null, failed_when: text },
    { assert: { that: text } },
    { assert: { that: [text] } },
    { debug: { msg: '{{ item }}' }, with_items: text },
    { include_tasks: 'inner.yml', loop: [text] },
    { name: text, debug: text },
    { debug: { msg: `{{ collect(${text.slice(2, -2)}) }}` } },
  ]
  const sources = ['{{ bare.stdout }}', '{{ braced.stdout }}', '{{ kept }}', '{{ indirect }}', '{{ carried }}']
  const tasks = [
    { command: 'cat bare', register: 'bare' },
    { command: 'cat braced', register: 'braced' },
    { set_fact: { kept: '{{ bare.stdout }}' } },
    { add_host: { name: 'h1', carried: '{{ bare.stdout }}' } },
    { block: sources.flatMap(uses), ignore_errors: true },
    { shell: 'touch finished' },
  ]
  const files = { bare: `${CODE} == ''`, braced: `{{ ${CODE} }}`, 'inner.yml': '- debug:\n  when: "{{ item }}"\n' }
  const project = localProject([playOf('h1', tasks, { vars: { indirect: '{{ kept }}' } })], files)
  const { output } = await project.run()
  expect(
    ['finished', 'ran'].filter((name) => existsSync(join(project.cwd, name))),
    output,
  ).toEqual(['finished'])
})
