import { expect, test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

const NOTHING = '{{ unset | default(omit) }}'

// Ansible fails on each of these, so no conformance playbook can hold them.
test('omit passes over any number of levels, to a template or to the command line', async () => {
  const says = (text: string, more = {}) => ({ debug: { msg: `said ${text}` }, ...more })
  const twice = (keyword: string, task: object) => ({ [keyword]: NOTHING, block: [{ ...task, [keyword]: NOTHING }] })
  const project = localProject([
    playOf('up', [twice('run_once', says('once'))], { run_once: '{{ true }}' }),
    playOf('h1', [twice('remote_user', says('{{ ansible_user }}'))], { remote_user: NOTHING }),
    playOf('h1', [{ debug: null, module_defaults: { debug: NOTHING } }], {
      module_defaults: { debug: { msg: 'said outer' } },
    }),
    playOf(
      'h1',
      [says('{{ ansible_user }}', { remote_user: '{{ item.user | default(omit) }}', loop: [{ user: 'own' }, {}] })],
      { remote_user: 'play' },
    ),
    playOf('gone', [{ ping: null, vars: { ansible_connection: NOTHING } }], { connection: 'local' }),
  ])
  const { exit, output } = await project.run(['-u', 'flag'])
  const said = [...output.matchAll(/said (\w+)/g)].map(([, word]) => word)
  expect({ exit, said }, output).toEqual({ exit: 0, said: ['once', 'flag', 'outer', 'own', 'play'] })
})
