import { describe, expect, it } from 'vitest'
import { thrownBy } from '../support/thrown.ts'
import { load, plain, withTasks } from './load.ts'

const ping = (name: string) => `- {name: ${name}, ping: }`
const names = (steps) => steps.flatMap((step) => (step.kind === 'block' ? names(step.body) : step.name))

describe('actions', () => {
  it.each([
    ['copy: src=a dest={{ b }}', 'copy', { src: 'a', dest: '{{ b }}' }],
    ['copy: {src: a}\n  args: {src: z, dest: b}', 'copy', { src: 'a', dest: 'b' }],
    ['ansible.builtin.shell: echo a=1 chdir=/', 'ansible.builtin.shell', { _raw_params: 'echo a=1', chdir: '/' }],
    ['action: copy src=a', 'copy', { src: 'a' }],
    ['action: {module: copy src=a, dest: b, args: {mode: x}}', 'copy', { src: 'a', dest: 'b', mode: 'x' }],
    ['action: "{{ ansible_pkg_mgr }} name=git"', '{{ ansible_pkg_mgr }}', { name: 'git' }],
    ['set_fact: "{{ name }}=1"', 'set_fact', { '{{ name }}': '1' }],
    ['user: name=ann', 'user', { name: 'ann' }],
  ])('reads %j', (task, module, args) => {
    const { play, problems } = load({ 'site.yml': withTasks(`- ${task}`) })
    const { action } = play.tasks[0]
    expect([plain(action.module), plain(action.args), problems]).toEqual([module, args, []])
  })

  it('keeps templates that give whole dictionaries apart', () => {
    const { action } = load({ 'site.yml': withTasks('- {copy: "{{ own }}", args: "{{ shared }}"}') }).play.tasks[0]
    expect([action.args.size, plain(action.argumentTemplates)]).toEqual([0, ['{{ shared }}', '{{ own }}']])
  })

  it('leaves !unsafe arguments as text', () => {
    const { action } = load({ 'site.yml': withTasks('- command: !unsafe echo {{ a }}') }).play.tasks[0]
    expect(action.args.get('_raw_params')).toBe('echo {{ a }}')
  })

  it('delegates a local_action', () => {
    expect(load({ 'site.yml': withTasks('- local_action: ping') }).play.tasks[0].keywords).toEqual({
      delegate_to: 'localhost',
    })
  })
})

describe('mistakes', () => {
  it.each([
    ['- ping:\n  regster: a', /4:5 unknown task keyword "regster" \| Did you mean "register"/],
    ['- copy:\n  dest: a', /4:5 unknown task keyword "dest" \| If it is a parameter of copy/],
    ['- command: a\n  ufw: state=enabled', /4:5 two actions in one task: command and ufw/],
    ['- name: nothing', /3:5 this task has no action/],
    ['- ping', /3:5 a task must be a dictionary/],
    ['- block: []\n  loop: [1]', /4:5 unknown block keyword "loop" \| A block cannot repeat/],
    ['- rescue: []', /rescue and always need a block/],
    ['- {ping: , loop: [1], with_items: [1]}', /two loops/],
    ['- {ping: , loop_control: {loopvar: a}}', /Did you mean "loop_var"/],
    ['- {ping: , listen: a}', /unknown task keyword "listen"/],
    ['- meta: flush_handler', /Did you mean "flush_handlers"/],
    ['- import_tasks: gone.yml', /3:19 cannot find the file gone.yml \| Looked for: .\/gone.yml/],
    ['- {import_tasks: a.yml, loop: [1]}', /cannot loop \| Use include_tasks/],
    ['- import_tasks: "{{ ansible_os_family }}.yml"', /ansible_os_family.* when imports are read/],
    ['- include_role: {name: web, task_from: a}', /Did you mean "tasks_from"/],
    ['- import_role: {name: ngnix}', /cannot find the role "ngnix" \| Did you mean "nginx"/],
    ['- import_role: {name: nginx, tasks_from: gone}', /has no tasks\/gone/],
  ])('explains %j', (tasks, expected) => {
    const { lines } = load({ 'site.yml': withTasks(tasks), 'roles/nginx/tasks/main.yml': '' })
    expect(lines()).toEqual([expect.stringMatching(expected)])
    expect(lines()[0]).toMatch(/^error/)
  })

  it('reports all of them at once', () => {
    const { lines } = load({
      'site.yml': '- host: all\n  roles: [gone]\n  tasks: [{name: a}]\n- hosts: all\n  copy: {}',
    })
    expect(lines().join('\n')).toMatch(
      /no hosts.*\n.*role "gone".*\n.*no action.*\n.*Did you mean "hosts".*\n.*copy is a module/,
    )
  })

  it('warns of a keyword that an import does not hand down', () => {
    const { lines } = load({ 'site.yml': withTasks('- {import_tasks: a.yml, changed_when: false}'), 'a.yml': '' })
    expect(lines()).toEqual([expect.stringMatching(/^warning .*changed_when has no effect on import_tasks/)])
  })

  it.each([
    ['task files', { 'site.yml': withTasks('- import_tasks: a.yml'), 'a.yml': '- import_tasks: a.yml' }],
    ['roles', { 'site.yml': '- {hosts: all, roles: [a]}', 'roles/a/meta/main.yml': 'dependencies: [a]' }],
    ['playbooks', { 'site.yml': '- import_playbook: site.yml' }],
  ])('refuses %s that import themselves', (_, files) => {
    expect(load(files).lines()).toEqual([expect.stringMatching(/import each other without end/)])
  })

  it.each([
    [120, 1, /limit of 100 /],
    [40, 2, /limit of 10,000/],
  ])('names the limit for %i files that each import the next %i times', (count, times, limit) => {
    const files = Array.from({ length: count }, (_, n) => [`${n}.yml`, `- import_tasks: ${n + 1}.yml\n`.repeat(times)])
    const { lines } = load({
      ...Object.fromEntries(files),
      [`${count}.yml`]: '',
      'site.yml': withTasks('- import_tasks: 0.yml'),
    })
    expect(lines()[0]).toMatch(limit)
  })
})

describe('roles and imports', () => {
  it('reads a role in each of the layouts that Ansible allows', () => {
    const { play, problems } = load({
      'site.yml': '- hosts: all\n  roles: [{role: web, size: 2, tags: "a, b", vars: {v: 1}}]',
      'shelf/web/tasks/main.yaml': `${ping('first')}\n- import_tasks: sub/more.yml`,
      'shelf/web/tasks/sub/more.yml': '- import_tasks: last.yml',
      'shelf/web/tasks/last.yml': ping('last'),
      'shelf/web/defaults/main/1.yml': 'a: 1\nb: 1',
      'shelf/web/defaults/main/2.json': '{"b": 2}',
      'shelf/web/handlers/main': '- {ping: , listen: topic}',
      'shelf/web/meta/main.yml': 'galaxy_info: {}\ndependencies: [{src: "https://example.org/base.git"}]',
      'shelf/base/vars/main.yml': 'c: 3',
    })
    const [{ role, parameters, tags, vars }] = play.roles
    expect(problems).toEqual([])
    expect(plain([parameters, tags, vars, role.defaults])).toEqual([{ size: 2 }, ['a', 'b'], { v: 1 }, { a: 1, b: 2 }])
    expect([names(role.tasks), role.handlers[0].listen]).toEqual([['first', 'last'], ['topic']])
    expect(plain(role.dependencies[0].role.vars)).toEqual({ c: 3 })
  })

  it('looks beside the file for a nested import, but at the top of the role for an include', () => {
    const { play, loader } = load({
      'site.yml': '- {hosts: all, roles: [web]}',
      'roles/web/tasks/main.yml': '- import_tasks: sub/both.yml',
      'roles/web/tasks/sub/both.yml': '- import_tasks: twin.yml\n- include_tasks: twin.yml',
      'roles/web/tasks/sub/twin.yml': ping('beside'),
      'roles/web/tasks/twin.yml': ping('top'),
    })
    const [imported, include] = play.roles[0].role.tasks[0].body
    expect(names([imported, ...loader.tasks('twin.yml', include.origin).steps])).toEqual(['beside', 'top'])
  })

  it('finds the roles of a collection beside the playbook', () => {
    const { play } = load({
      'site.yml': '- {hosts: all, roles: [acme.web.nginx]}',
      'collections/ansible_collections/acme/web/roles/nginx/tasks/main.yml': ping('found'),
    })
    expect(names(play.roles[0].role.tasks)).toEqual(['found'])
  })

  it('fills in the name of an import from vars, vars_files and extra variables', () => {
    const site = `- hosts: all\n  vars: {a: x, c: lost}\n  vars_files: ["{{ a }}.yml"]\n  tasks: [import_tasks: "{{ a }}{{ b }}{{ c }}.yml"]`
    const { play } = load(
      { 'site.yml': site, 'x.yml': 'b: y', 'xyz.yml': ping('found') },
      { extraVars: new Map([['c', 'z']]) },
    )
    expect(names(play.tasks)).toEqual(['found'])
  })

  it('hands the variables, tags and condition of an import_playbook to its plays', () => {
    const { play, root } = load({
      'site.yml': '- {import_playbook: sub/child.yml, vars: {a: given}, tags: t, when: go}',
      'sub/child.yml': '- {hosts: all, vars: {a: own, b: own}}',
    })
    expect(play).toMatchObject({ folder: `${root}/sub`, tags: ['t'], when: [{ text: 'go' }] })
    expect(plain(play.vars)).toEqual({ a: 'given', b: 'own' })
  })

  it('loads a dynamic include once, and throws its mistakes each time', () => {
    const { play, loader } = load({
      'site.yml': withTasks('- include_tasks: "{{ a }}"'),
      'a.yml': ping('a'),
      'b.yml': '- {}\n- 1',
    })
    const { origin } = play.tasks[0]
    expect(loader.tasks('a.yml', origin).steps).toBe(loader.tasks('a.yml', origin).steps)
    for (const _ of [1, 2]) expect(thrownBy(() => loader.tasks('b.yml', origin)).problems).toHaveLength(2)
  })
})
