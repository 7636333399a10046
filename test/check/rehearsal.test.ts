import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { checkPlaybooks } from '../../src/check/check.ts'
import { readExtraVars } from '../../src/cli/extra-vars.ts'
import { loadInventory } from '../../src/inventory/inventory.ts'
import { load, registry } from '../playbook/load.ts'
import { folder, muster } from '../support/cli.ts'

const BAD = `"{{ lookup('no_such_store', 'db') }}"`
const FILES = {
  hosts: '[web]\nw1\nw2\n[db]\nd1\n[none]',
  'bad.yml': `pw: ${BAD}`,
  'ssh.yml': '- set_fact: {ansible_connection: ssh}',
  'good.yml': 'pw: fine',
  'roles/weak/defaults/main.yml': `pw: ${BAD}`,
  'roles/weak/tasks/main.yml': '- debug: {msg: "{{ pw }}"}',
  'roles/strong/vars/main.yml': `pw: ${BAD}`,
  'roles/mends/vars/main.yml': 'pw: fine',
  'templates/plain.j2': 'password {{ pw }}\n',
  'templates/guarded.j2': '{% if false %}{{ pw }}{% endif %}{% macro m() %}{{ pw }}{% endmacro %}\n',
  'templates/own.j2': '{% set pw = 1 %}{{ pw }}\n',
}

interface Given {
  files?: Record<string, string>
  extra?: string[]
  [option: string]: unknown
}

async function problemsOf(plays: string, { files, extra = [], ...options }: Given = {}) {
  const { root, playbook, loader, problems } = load({ ...FILES, 'site.yml': plays, ...files })
  expect(problems).toEqual([])
  if (files?.hosts?.startsWith('#!')) chmodSync(join(root, 'hosts'), 0o755)
  const inventory = await loadInventory({
    sources: [join(root, 'hosts')],
    files: loader.files,
    playbookFolder: root,
    report: () => {},
    offline: true,
  })
  const extraVars = readExtraVars(extra, loader.files)
  return checkPlaybooks([playbook], {
    registry,
    loader,
    inventory,
    extraVars,
    withAnsible: false,
    mode: 'check',
    ...options,
  })
}

async function verdict(plays: string, given?: Given) {
  const severities = (await problemsOf(plays, given)).map(({ severity }) => severity)
  return severities.includes('error') ? 'error' : (severities[0] ?? 'nothing')
}

const play = (keywords: string, tasks: string, hosts = 'web') =>
  `- {hosts: "${hosts}", gather_facts: false, tasks: [${tasks}], ${keywords}}\n`
const locally = (tasks: string) => play('', tasks, 'localhost')
const say = (expression: string, more = '') => `{debug: {msg: "{{ ${expression} }}"}, ${more}}`
const PW = `vars: {pw: ${BAD}}`
const NESTED = `vars: {db: {pw: ${BAD}, user: me}, alias: "{{ db }}", list: [fine, ${BAD}]}`
const LAUNCH = '{ec2_instance: {name: a, image_id: ami-1, count: COUNT}, register: up}'
const addNew = (more = '') =>
  `{add_host: {name: "{{ item.address }}", groups: new, ${more}}, loop: "{{ up | instances }}"}`

describe('a broken variable', () => {
  it.each<[string, Given?]>([
    [play(PW, say('pw'))],
    [play('vars: {pw: "{{ a | nope }}"}', say('pw | default(1)'))],
    [play('vars: {pw: "{{ a is nope }}"}', say('pw'))],
    [play('vars: {pw: "{{ a b }}"}', say('pw'))],
    [play(PW, say('pw | default(1)'))],
    [play(`vars: {pw: ${BAD}, a: "x{{ pw }}", b: ["{{ a }}"]}`, say('b'))],
    [play(PW, '{ping: , when: pw == 1}')],
    [play(PW, '{ping: , loop: "{{ pw }}"}')],
    [play(PW, '{ping: , with_items: pw}')],
    [play(PW, '{ping: , environment: {A: "{{ pw }}"}}')],
    [play(PW, '{ping: , remote_user: "{{ pw }}"}')],
    [play(PW, 'debug: {var: pw}')],
    [play(PW, 'assert: {that: [pw]}')],
    [play(PW, 'include_tasks: "{{ pw }}"')],
    [play(PW, 'template: {src: plain.j2, dest: /a}')],
    [play(PW, say('1 if pw else 2'))],
    [play(PW, `${say('pw')}, set_fact: {pw: late}`)],
    [play(`vars: {ansible_password: ${BAD}}`, 'ping: ')],
    [play(NESTED, say('db.pw'))],
    [play(NESTED, say("alias['pw']"))],
    [play(NESTED, say('db | to_json'))],
    [play(NESTED, say('list[1]'))],
    [play('vars_files: [good.yml, bad.yml]', say('pw'))],
    [play('roles: [weak]', '')],
    [play('', 'include_role: {name: weak}')],
    [play('roles: [strong], vars: {pw: fine}', say('pw'))],
    [play('', `include_vars: bad.yml, ${say('pw')}`)],
    [play('', say('pw')), { files: { 'group_vars/web.yml': `pw: ${BAD}` } }],
    [play('', say('pw')), { files: { 'host_vars/w2.yml': `pw: ${BAD}`, 'group_vars/all.yml': 'pw: fine' } }],
    [play('vars: {pw: fine}', say('pw')), { extra: ['pw="{{ a | nope }}"'] }],
    [play('', 'set_fact: {pw: fine}', 'db') + play(PW, say('pw'))],
    [
      locally(`${LAUNCH.replace('COUNT', '2')}, ${addNew()}`) + play('', say('pw'), 'new'),
      { files: { 'group_vars/new.yml': `pw: ${BAD}` } },
    ],
  ])('is an error where a task is sure to read it: %s %j', async (plays, given) => {
    expect(await verdict(plays, given)).toBe('error')
  })

  it.each<[string, Given?]>([
    [play(PW, say('1'))],
    [play('', '{include_role: {name: weak}, when: a}')],
    [play('', '{include_role: {name: weak}, tags: t}'), { selects: (tags) => tags.includes('t') }],
    [play(PW, say('pw', 'when: a'))],
    [play(PW, say('pw', 'ignore_errors: true'))],
    [play(PW, say('pw', 'vars: {pw: fine}'))],
    [play(PW, say('pw', 'loop: [1], loop_control: {loop_var: pw}'))],
    [play(PW, say('pw', 'loop: "{{ things }}"'))],
    [play(PW, '{ping: , when: [a, pw]}')],
    [play(PW, say('pw if a else 1'))],
    [play(PW, say('a or pw'))],
    [play(PW, '{debug: , environment: {A: "{{ pw }}"}}')],
    [play(PW, 'debug: {var: pw, verbosity: 2}')],
    [play(PW, 'template: {src: guarded.j2, dest: /a}')],
    [play(PW, 'template: {src: own.j2, dest: /a}')],
    [play(PW, `set_fact: {pw: fine}, ${say('pw')}`)],
    [play(PW, `{set_fact: {pw: fine}, when: a}, ${say('pw')}`)],
    [play(PW, `{ping: , register: pw}, ${say('pw')}`)],
    [play(PW, `include_vars: good.yml, ${say('pw')}`)],
    [play(PW, `include_vars: "{{ os }}.yml", ${say('pw')}`)],
    [play(PW, `include_tasks: "{{ os }}.yml", ${say('pw')}`)],
    [play(PW, `include_role: {name: mends, public: true}, ${say('pw')}`)],
    [play(`${PW}, handlers: [{name: h, set_fact: {pw: fine}}]`, `meta: flush_handlers, ${say('pw')}`)],
    [play(`${PW}, vars_files: [good.yml]`, say('pw'))],
    [play(`${PW}, vars_files: ["{{ os }}.yml"]`, say('pw'))],
    [play(`${PW}, vars_prompt: [{name: pw}]`, say('pw'))],
    [play(`${PW}, roles: [mends]`, say('pw'))],
    [play(PW, say('pw')), { extra: ['pw=fine'] }],
    [play(PW, say('pw'), 'none')],
    [play(PW, say('pw')), { limit: 'db' }],
    [play(PW, say('pw')), { mayRunNothing: true }],
    [play('', 'set_fact: {pw: fine}') + play(PW, say('pw'))],
    [play(`vars: {pw: "{{ lookup('no_such_store', unset) }}"}`, say('pw | default(1)'))],
    [play(`vars: {ansible_password: ${BAD}}`, 'debug: ')],
    [play(`vars: {ansible_become_password: ${BAD}}`, 'ping: ')],
    [play(NESTED, say('db.user'))],
    [play(NESTED, say('alias.user'))],
    [play(NESTED, say('db | length'))],
    [play(NESTED, say('db.keys() | list'))],
    [play(NESTED, say('list[0]'))],
    [play(NESTED, say('(db | default({})).user'))],
    [play('roles: [{role: weak, pw: fine}]', '')],
    [play('roles: [weak]', ''), { files: { 'group_vars/web.yml': 'pw: fine' } }],
    [play('roles: [weak]', ''), { files: { hosts: '#!/bin/sh' } }],
    [play('', 'group_by: {key: "{{ os }}"}') + play('roles: [weak]', '')],
    [play('', say('pw')), { files: { 'group_vars/db.yml': `pw: ${BAD}` } }],
    [play('', say('pw', 'run_once: true')), { files: { 'host_vars/w2.yml': `pw: ${BAD}` } }],
    [locally(`${LAUNCH.replace('COUNT', '0')}, ${addNew()}`) + play(PW, say('pw'), 'new')],
    [locally('{add_host: {name: n, groups: new}, when: a}') + play(PW, say('pw'), 'new')],
    [locally('add_host: {name: "{{ picked }}", pw: fine}') + play('roles: [weak]', '', 'db')],
  ])('is a warning where the run may get past it: %s %j', async (plays, given) => {
    expect(await verdict(plays, given)).toBe('warning')
  })

  it('is shown at its own line, with the task and the variables that lead to it', async () => {
    const plays = `- hosts: web\n  vars:\n    url: "x{{ pw }}"\n    pw: ${BAD}\n  tasks:\n    - {name: Greet, debug: {msg: "{{ url }}"}}`
    expect(await problemsOf(plays)).toMatchObject([
      { severity: 'error', at: { line: 4 }, hint: expect.stringMatching(/"Greet" \(.*:6\) reads pw, through url/) },
    ])
  })

  it('may read itself', async () => {
    expect(await verdict(play(`vars: {a: "{{ a.b }}", pw: ${BAD}}`, say('a')))).toBe('warning')
  })
})

describe('a connection, become method or strategy that muster lacks', () => {
  const WINRM = 'connection: winrm'
  const DOAS = 'become: true, become_method: doas'

  it.each<[string, string, Given?]>([
    ['error', play(WINRM, 'ping: ')],
    ['error', `- {hosts: web, ${WINRM}}`],
    ['error', play(WINRM, '{ping: , connection: "{{ omit }}"}')],
    ['error', play('', 'ping: '), { settings: { connection: 'docker' } }],
    ['error', play('connection: ssh', 'ping: '), { extra: ['ansible_connection=winrm'] }],
    ['error', play('vars: {link: winrm, ansible_connection: "{{ link }}"}', 'ping: ')],
    ['error', play('', 'ping: '), { files: { hosts: '[web]\nw1\nw2 ansible_connection=winrm' } }],
    ['error', play('', '{ping: , delegate_to: d1}'), { files: { 'group_vars/db.yml': 'ansible_connection: winrm' } }],
    ['error', play('', 'set_fact: {ansible_connection: winrm}') + play('', 'ping: ')],
    [
      'error',
      locally(`${LAUNCH.replace('COUNT', '1')}, ${addNew('ansible_connection: winrm')}`) + play('', 'ping: ', 'new'),
    ],
    ['error', play(DOAS, 'ping: ')],
    ['error', play('', 'ping: '), { settings: { become: true, become_method: 'pbrun' } }],
    ['error', play('strategy: quick', '', 'none')],
    ['error', play('', ''), { strategy: 'quick' }],
    ['warning', play(WINRM, '{ping: , when: a}')],
    ['warning', play(WINRM, 'ping: ', 'none')],
    [
      'warning',
      play('', 'include_tasks: ssh.yml, set_fact: {ansible_connection: winrm}, include_tasks: ssh.yml, ping: '),
    ],
    ['warning', play(WINRM, 'command: ls'), { checkMode: true }],
    ['warning', play(WINRM, 'win_ping: '), { withAnsible: true }],
    ['warning', play(WINRM, 'ping: '), { files: { hosts: '#!/bin/sh' } }],
    ['warning', play('', '{set_fact: {ansible_connection: winrm}, when: a}, ping: ')],
    ['warning', play(WINRM, '{set_fact: {ansible_connection: ssh}, when: a}, ping: ')],
    ['warning', play(`${DOAS}, remote_user: root`, 'ping: ')],
    ['warning', play("become: \"{{ lookup('env', 'A') }}\", become_method: doas", 'ping: ')],
    ['nothing', play(WINRM, 'debug: , {ping: , delegate_to: localhost}, {ping: , connection: ssh}')],
    ['nothing', play(WINRM, 'ping: ', 'localhost')],
    ['nothing', play(WINRM, 'ping: '), { files: { 'group_vars/web.yml': 'ansible_connection: paramiko' } }],
    ['nothing', play('', 'ping: '), { files: { 'group_vars/db.yml': 'ansible_connection: winrm' } }],
    ['nothing', play('become_method: doas', 'ping: ')],
    ['nothing', play('strategy: mitogen_free', '')],
  ])('%s: %s %j', async (expected, plays, given) => expect(await verdict(plays, given)).toBe(expected))
})

describe.concurrent("the hosts of a stack file's groups are known before they exist", () => {
  const reading = 'plays: [{hosts: web, tasks: [debug: {msg: "{{ pw }}"}]}]'
  const broken = { 'group_vars/web.yml': `pw: ${BAD}` }

  it.for<[number, string, string, object, string]>([
    [1, '{vars: {ansible_connection: winrm}}', '', {}, 'winrm'],
    [1, '{vars: {pw: "{{ 1 | nope }}"}}', '', {}, 'nope'],
    [1, '{count: "{{ size | default(2) }}"}', reading, broken, 'no_such_store'],
    [1, '{}', '', { 'group_vars/web.yml': 'pw: {{ a }}' }, 'web.yml:1'],
    [0, '{count: 0}', reading, broken, 'No errors'],
    [0, '{vars: {pw: fine}}', reading, broken, 'No errors'],
    [0, '{}', reading, { ...broken, 'host_vars/web-1.yml': 'pw: fine' }, 'No errors'],
  ])('exit %d for %s', async ([exit, group, plays, files, said], { expect }) => {
    const cwd = folder({ 's.yml': `stack: shop\ninstances: {web: ${group}}\n${plays}`, ...files })
    const { exit: code, output } = await muster(['check', 's.yml'], { cwd })
    expect(output).toContain(said)
    expect(code, output).toBe(exit)
  })
})

describe('a connection that muster lacks', () => {
  it.each([
    ['git: {repo: a, dest: /b}', 'error'],
    ['mysql_db: {name: a}', 'error'],
    ['mysql_user: {name: a}', 'error'],
    ['uri: {url: "http://a"}', 'warning'],
    ['pause: {seconds: 1}', 'nothing'],
  ])('under %s is %s', async (task, expected) => {
    expect(await verdict(play('connection: winrm', task))).toBe(expected)
  })
})
