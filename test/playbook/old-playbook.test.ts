import { expect, test } from 'vitest'
import { folder, muster } from '../support/cli.ts'
import { load, plain, withTasks } from './load.ts'

test.each([
  ['- {ping: null, sudo: no}', true],
  ['- local_action: ec2 image=ami-1', true],
  ['- amazon.aws.ec2_instance_facts:', true],
  ['- ec2_facts:', true],
  ['- ec2_metadata_facts:', false],
  ['- ec2_instance: name=web', false],
  ['- {ping: null, with_items: names}', false],
])('whether %s proves a playbook old: %s', (task, old) => {
  expect(load({ 'site.yml': withTasks(task) }, { warnOfOldForms: false }).loader.isOld()).toBe(old)
})

test('arguments that never did anything are dropped, and those that mean something stay', () => {
  const tasks = '- unarchive: src=a dest=b force=yes remote_src=yes\n- file: path=a backup=yes force=yes content=x'
  const { play, lines } = load({ 'site.yml': `${withTasks(tasks)}  accelerate: true` })
  expect(play.tasks.map(({ action }) => Object.keys(plain(action.args)))).toEqual([
    ['src', 'dest', 'remote_src'],
    ['path', 'force', 'content'],
  ])
  expect(lines()).toEqual([
    expect.stringMatching(/^warning site.yml:5:3 accelerate/),
    expect.stringMatching(/^warning site.yml:3:29 an argument/),
  ])
})

const playbook = (keyword: string, checks: string[]) => `
- hosts: localhost
  gather_facts: false
  ${keyword}: false
  vars:
    names: [a, b]
    listed: "[{% for name in names %}'{{ name }}',{% endfor %}]"
    many: "{% if names | length > 5 %}True{% else %}False{% endif %}"
    json: "{{ names | to_json }}"
    section: "[{{ names[0] }}]"
  tasks:
    - set_fact: ready=no
    - set_fact: {gathered: "{{ gathered | default([]) }} + ['{{ item }}']"}
      with_items: [x, y]
    - {debug: null, with_items: "{{ names }} + {{ names }}", register: looped}
    - {debug: {msg: "{{ names }} + ['c']"}, register: argument}
    - {fail: null, when: ready}
    - assert: {that: ${JSON.stringify(['json is string', "section == '[a]'", ...checks])}}
`

test.each([
  [
    'sudo',
    ["gathered == ['x', 'y']", 'listed == names', 'many is false', 'ready is false', 'looped.results | length == 4'],
  ],
  ['sudo', ["argument.msg == ['a', 'b', 'c']", "'6' >= 7", "not 7 > '6'", "'6' < '7'"]],
  ['become', ['gathered is string', 'listed is string', "many == 'False'", "ready == 'no'"]],
])('with %s, templates give what the Ansible of that day gave: %j', async (keyword, checks) => {
  const { exit, output } = await muster(['run', 'site.yml'], { cwd: folder({ 'site.yml': playbook(keyword, checks) }) })
  expect(exit, output).toBe(0)
})

test('a playbook of today cannot order text against a number', async () => {
  const cwd = folder({ 'site.yml': playbook('become', ["'6' >= 7"]) })
  expect((await muster(['run', 'site.yml'], { cwd })).output).toContain('str and int cannot be put in order')
})

test("uri's old arguments for headers join the dictionary", () => {
  const { play } = load({ 'site.yml': withTasks('- uri: {url: a, HEADER_Accept: b, headers: {Host: c}}') })
  expect(plain(play.tasks[0].action.args)).toEqual({ url: 'a', headers: { Host: 'c', Accept: 'b' } })
})

test('a file of variables may be a list of dictionaries, but of nothing else', () => {
  const { loader, root } = load({ 'site.yml': '- hosts: all', 'a.yml': '[a: 1, b: 2, a: 3]', 'b.yml': '[a: 1, b]' })
  expect(plain(loader.files.variables(`${root}/a.yml`))).toEqual({ a: 3, b: 2 })
  expect(() => loader.files.variables(`${root}/b.yml`)).toThrow('must hold a dictionary')
})

test('True and False in key=value form choose yes and no, where those are choices', async () => {
  const cwd = folder({ 'site.yml': withTasks('- apt: upgrade=True\n- apt: upgrade=False\n- apt: name=a state=True') })
  const { output } = await muster(['check', '-i', 'web,', 'site.yml'], { cwd })
  expect(output.match(/^site\.yml:\d+/gm)).toEqual(['site.yml:5'])
})
