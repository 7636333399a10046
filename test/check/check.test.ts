import { describe, expect, it } from 'vitest'
import { checkPlaybooks } from '../../src/check/check.ts'
import { loadInventory } from '../../src/inventory/inventory.ts'
import { load, registry, withTasks } from '../playbook/load.ts'

function check(tasks: string, files = {}, options = {}) {
  const { playbook, loader, lines } = load({ 'site.yml': withTasks(tasks), ...files })
  return [
    ...lines(),
    ...lines(checkPlaybooks([playbook], { registry, loader, withAnsible: false, mode: 'check', ...options })),
  ]
}

const only = (pattern: RegExp) => [expect.stringMatching(pattern)]

describe('errors', () => {
  it.each([
    ['- comand: ls', /3:5 unknown module "comand" \| Did you mean "command"/],
    ['- {comand: ls, when: a}', /unknown module/],
    ['- community.aws.lightsail: {}', /is an Ansible module that muster does not have \| Add --with-ansible/],
    ['- file: {path: a, stat: touch}', /3:21 unknown parameter "stat" \| Did you mean "state"/],
    ['- file: path=a state=there', /state must be one of/],
    ['- file: {state: touch}', /missing required arguments: path/],
    ['- file: path=a b', /only key=value/],
    ['- ec2_group: {name: a, description: b, rules: [{proto: tcp, cidr_ips: "{{ c }}"}]}', /"cidr_ips" in rules/],
    ['- command: echo {{ a | defualt(1) }}', /defualt.*default/],
    ['- shell: |\n    echo one\n    echo {{ a | uper }}', /5:19 unknown filter/],
    ['- file: path=a\n    state={{ b | uper }}', /4:20 unknown filter/],
    ['- command: "echo \\"{{ b | uper }}\\""', /3:29 unknown filter/],
    ['- {ping: , when: a ==}', /3:\d+ /],
    ['- {ping: , with_item: [1]}', /Did you mean "with_items"/],
    ['- {ping: , become: perhaps}', /become must be true or false/],
    ['- {file: {path: a, stat: b}, loop: [1]}', /unknown parameter/],
  ])('stops at %j', (tasks, expected) => {
    expect(check(tasks)).toEqual(only(expected))
    expect(check(tasks)).toEqual(only(/^error/))
  })

  it('looks into template files', () => {
    const files = { 'templates/a.j2': 'fine\n{{ a | defualt }}' }
    expect(check('- template: {src: a.j2, dest: b}', files)).toEqual(only(/^error templates\/a.j2:2:/))
  })

  it('looks into vars_files', () => {
    const files = { 'site.yml': '- {hosts: all, vars_files: [a.yml, later.yml]}', 'a.yml': 'a: {{ b }}' }
    expect(check('', files)).toEqual([...only(/^error a.yml:1:4/), ...only(/^warning .*later.yml/)])
  })

  it('leaves unknown modules to an installed Ansible when asked', () => {
    expect(check('- lightsail: {}\n- my_own: {}', {}, { withAnsible: true })).toEqual([])
  })
})

describe('a mistake in a task that may be skipped or forgiven is a warning', () => {
  const bad = 'file: {path: a, stat: b}'

  it.each([
    `- {${bad}, when: a}`,
    `- {${bad}, ignore_errors: true}`,
    `- {${bad}, failed_when: false}`,
    `- {${bad}, tags: never}`,
    `- {${bad}, loop: "{{ a }}"}`,
    `- {block: [${bad}], rescue: [ping: ]}`,
    `- {block: [ping: ], rescue: [${bad}]}`,
    `- {import_tasks: bad.yml, when: a}`,
    '- include_tasks: bad.yml',
    '- include_tasks: written-later.yml',
    `- {meta: end_host, when: a}\n- ${bad}`,
    '- {lightsail: , when: a}',
    '- {ping: , vars: {unused: "{{ a | nope }}"}}',
  ])('%s', (tasks) => expect(check(tasks, { 'bad.yml': `- ${bad}` })).toEqual(only(/^warning/)))

  it('in a handler', () => {
    expect(check('', { 'site.yml': `- {hosts: all, handlers: [${bad}]}` })).toEqual(only(/^warning/))
  })

  it.each([
    ['db', '', undefined, 'warning'],
    ['web', '', 'other', 'warning'],
    ['web', '', undefined, 'error'],
    ['db', 'add_host: {name: d, groups: db}', undefined, 'error'],
  ])('only in a play with no hosts: %s after %j with the limit %s', async (hosts, earlier, limit, severity) => {
    const { root, playbook, loader } = load({
      'site.yml': `- {hosts: localhost, tasks: [${earlier}]}\n- {hosts: ${hosts}, tasks: [${bad}]}`,
      hosts: 'other\n[web]\nw',
    })
    const inventory = await loadInventory({
      sources: [`${root}/hosts`],
      files: loader.files,
      playbookFolder: root,
      report: () => {},
    })
    expect(
      checkPlaybooks([playbook], { registry, loader, inventory, limit, withAnsible: false, mode: 'run' }),
    ).toMatchObject([{ severity }])
  })

  it('in a task that the flags leave out', () => {
    expect(check(`- ${bad}`, {}, { selects: (tags) => tags.includes('web') })).toEqual(only(/^warning/))
  })
})

describe('no false alarm', () => {
  it.each([
    '- file: {dest: a, state: "{{ b }}"}',
    '- {file: {state: touch}, args: "{{ rest }}"}',
    '- {file: {state: touch}, module_defaults: {ansible.builtin.file: {path: a}}}',
    '- action: "{{ module }} anything=1"',
    '- set_fact: {anything: 1, ansible_user_id: a, ansible_hostname: b, ansible_home: c}',
    '- {ping: , when: "{{ a }} == 1"}',
    '- include_tasks: self.yml',
    '- ec2_instance: {name: "web-{{ 99 | random(seed=env) }}", tags: {Made: "{{ now() }}"}}',
    '- {set_fact: {a: "{{ a + [1] }}"}, delegate_to: localhost, delegate_facts: true, run_once: true}',
  ])('%s', (tasks) => expect(check(tasks, { 'self.yml': '- {include_tasks: self.yml, when: again}' })).toEqual([]))
})

describe('warnings', () => {
  it('finds a notification that nobody hears', () => {
    const files = {
      'site.yml': `- hosts: all
  roles: [web]
  handlers: [{name: "reload {{ unit }}", ping: , listen: topic}]
  tasks: [{ping: , notify: [topic, reload cron, "web : restart web", restart wbe]}]`,
      'roles/web/handlers/main.yml': '- {name: restart web, ping: }',
    }
    expect(check('', files)).toEqual(only(/^warning .*"restart wbe".*Did you mean "restart web"/))
  })

  it.each([
    ['ansible_ssh_username', 'ansible_user'],
    ['ansible_hots', 'ansible_host'],
    ['ansible_ssh_key_file', 'ansible_ssh_private_key_file'],
    ['ansible_become_passwd', 'ansible_become_pass'],
  ])('takes %s for %s', (wrong, meant) => {
    expect(check(`- add_host: {name: a, ${wrong}: b}`)).toEqual(only(new RegExp(`^warning .*"${meant}`)))
  })

  it('finds a near miss in the inventory', async () => {
    const { root, playbook, loader, lines } = load({ 'site.yml': '- hosts: all', hosts: 'a\nb ansible_usr=me' })
    const inventory = await loadInventory({
      sources: [`${root}/hosts`],
      files: loader.files,
      playbookFolder: root,
      report: () => {},
    })
    expect(lines(checkPlaybooks([playbook], { registry, loader, inventory, withAnsible: false, mode: 'run' }))).toEqual(
      only(/^warning hosts:2:3 ansible_usr/),
    )
  })

  it('shows how to collect from every host', () => {
    const task = '- {set_fact: {all: "{{ all | default([]) + [a] }}"}, delegate_to: localhost, delegate_facts: true}'
    expect(check(task)).toEqual(only(/^warning .*overwrites all on localhost.*map\('extract', hostvars/s))
  })

  it.each([
    ['- ec2_instance: {name: "web-{{ ansible_date_time.epoch }}"}', 'the time'],
    ['- ec2_instance: {tags: {Name: "{{ 99 | random }}"}}', 'a random value'],
    [
      `- set_fact: {n: "{{ lookup('pipe', 'date +%s') }}"}\n- ec2_instance: {name: "{{ m }}"}\n  vars: {m: "{{ n }}"}`,
      'the time',
    ],
  ])('knows that %j cannot converge, which only a stack needs', (tasks, cause) => {
    expect(check(tasks)).toEqual(only(new RegExp(`^warning .*made from ${cause}`)))
    expect(check(tasks, {}, { mode: 'run' })).toEqual([])
  })
})
