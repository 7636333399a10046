import { expect, it } from 'vitest'
import { load, plain, withTasks } from './load.ts'

const taskOf = (text: string, files = {}) => load({ 'site.yml': withTasks(text), ...files }).play.tasks[0]

it('rewrites an old play, with one warning for each form', () => {
  const { play, problems } = load({
    'site.yml': '- include: old.yml size=2 tags=a,b',
    'old.yml': `- hosts: all
  user: ec2-user
  sudo: yes
  vars: [a: 1, b: 2]
  environment: proxies
  tasks:
    - {shell: ls warn=no, sudo: no, sudo_user: app, always_run: yes}
    - add_host: name=a > groups=b`,
  })
  expect(play.keywords).toEqual({ remote_user: 'ec2-user', become: true, become_method: 'sudo' })
  expect(plain([play.vars, play.tags, play.environment])).toEqual([
    { a: 1, b: 2, size: '2' },
    ['a', 'b'],
    ['{{ proxies }}'],
  ])
  expect(play.tasks[0].keywords).toEqual({ become: false, become_user: 'app', check_mode: false })
  expect(play.tasks.map(({ action }) => plain(action.args))).toEqual([
    { _raw_params: 'ls' },
    { name: 'a', groups: 'b' },
  ])
  expect(problems.map(({ severity }) => severity)).toEqual(Array(8).fill('warning'))
})

it('stays quiet when deprecation warnings are off', () => {
  expect(load({ 'site.yml': '- {hosts: all, sudo: yes}' }, { warnOfOldForms: false }).problems).toEqual([])
})

it('imports an include whose name is literal, with its variables', () => {
  const step = taskOf('- {include: a.yml x=1, y: 2, when: go}', { 'a.yml': '- ping:' })
  expect(step).toMatchObject({ kind: 'block', body: [{ kind: 'task' }], when: [{ text: 'go' }] })
  expect(plain(step.parameters)).toEqual({ x: '1', y: 2 })
})

it.each([
  'include: "{{ a }}.yml"',
  'include: a.yml, with_items: [1]',
  'include: a.yml, static: no',
  'include: later.yml',
])('leaves %j for the run, with its tags and keywords applied inside', (text) => {
  const step = taskOf(`- {${text}, tags: t, become: true}`, { 'a.yml': '- ping:' })
  expect(step).toMatchObject({ kind: 'include', tags: ['t'], apply: { tags: ['t'], keywords: { become: true } } })
})

it('applies become on include_tasks to what it includes', () => {
  const { keywords, apply } = taskOf('- {include_tasks: a.yml, become: true, no_log: true}')
  expect([keywords, apply.keywords]).toEqual([{ no_log: true }, { become: true }])
})

it.each([
  ['with_items: ec2.instances', '- {ping: , loop: []}', 'ec2'],
  ["with_items: groups['web'] | sort", '', 'groups'],
  ['with_dict: users', '- {ping: , loop: []}', 'users'],
  ['with_items: packages', '', 'packages'],
  ['with_items: packages', '- {ping: , loop: [], sudo: yes}', 'packages'],
  ['with_items: packages', '- {ping: , loop: []}', undefined],
  ['with_items: two words', '', undefined],
  ['with_sequence: count=3', '', undefined],
])('finds in %j beside %j the bare variable %s', (loop, neighbour, name) => {
  expect(taskOf(`- ping:\n  ${loop}\n${neighbour}`).loop.bareVariable?.name).toBe(name)
})

it('takes the first term of with_subelements as a variable', () => {
  expect(plain(taskOf('- {ping: , with_subelements: [users, keys]}').loop.source)).toEqual(['{{ users }}', 'keys'])
})
