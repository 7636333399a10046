import { describe, expect, it } from 'vitest'
import { checkPlaybooks } from '../../src/check/check.ts'
import { findLacks } from '../../src/check/lacks/find.ts'
import { withLacksListed } from '../../src/check/lacks/list.ts'
import { namesOtherSystem } from '../../src/check/lacks/systems.ts'
import { createRegistry } from '../../src/modules/registry.ts'
import { defineModule } from '../../src/modules/sdk/module.ts'
import { refused } from '../../src/modules/sdk/params.ts'
import { registry as builtIn, load } from '../playbook/load.ts'
import { folder, muster } from '../support/cli.ts'

const picky = defineModule({ name: 'picky', summary: '', params: { fancy: refused('Do without.', false) }, run() {} })
const registry = createRegistry(new Map([...builtIn.families, ['Own', [picky]]]), builtIn.library)

/** A task whose module muster lacks. */
const lacking = (name: string) => `- some.collection.${name}:\n`

function survey(main: string, files: Record<string, string> = {}, withAnsible = false) {
  const inRole = Object.entries({ 'tasks/main.yml': main, ...files }).map(([name, text]) => [`roles/r/${name}`, text])
  const { playbook, loader } = load({ 'site.yml': '- {hosts: all, roles: [r]}', ...Object.fromEntries(inRole) })
  const lacks = findLacks([playbook], { registry, loader, extraVars: new Map(), withAnsible })
  const problems = checkPlaybooks([playbook], { registry, loader, withAnsible, mode: 'check' })
  const names = [...new Set(lacks.needed.map(({ what }) => what.replace(/the module some.collection.|the /, '')))]
  return { names: names.sort(), problems: withLacksListed(problems, lacks) }
}

describe('an include whose name the run decides', () => {
  const stems = 'setup-Debian setup-RedHat setup-FreeBSD setup-Archlinux ubuntu-22 Amazon default by-source by-package'
  const files = {
    ...Object.fromEntries(stems.split(' ').map((stem) => [`tasks/${stem}.yml`, lacking(stem.replace(/.*-/, ''))])),
    'defaults/main.yml': 'method: package\nby_family: {Debian: by-source.yml, Suse: by-package.yml}',
    '../web-a/tasks/main.yml': lacking('a'),
    '../web-a/tasks/RedHat.yml': lacking('from'),
    '../web-windows/tasks/main.yml': lacking('windows'),
  }

  it.each([
    ['include_tasks: "setup-{{ ansible_os_family }}.yml"', ['Debian', 'RedHat']],
    [`include_tasks: "{{ role_path }}/tasks/{{ 'setup-' ~ ansible_facts['os_family'] }}.yml"`, ['Debian', 'RedHat']],
    ['include_tasks: "setup-{{ found.stdout }}.yml"', ['Debian', 'RedHat']],
    ['include_tasks: "{{ ansible_distribution }}.yml"', ['Amazon']],
    ['include_tasks: "{{ ansible_distribution | lower }}-{{ ansible_distribution_major_version }}.yml"', ['22']],
    ['include_tasks: "by-{{ method }}.yml"', ['package', 'source']],
    ['include_tasks: "{{ by_family[ansible_os_family] }}"', ['source']],
    ['{include_tasks: "setup-{{ ansible_os_family }}.yml", when: ansible_os_family != "Debian"}', ['RedHat']],
    ['{include_tasks: "{{ item }}.yml", loop: [default, Amazon]}', ['Amazon', 'default']],
    [
      '{include_tasks: "{{ item }}", with_first_found: ["{{ ansible_distribution }}.yml", default.yml]}',
      ['Amazon', 'default'],
    ],
    [
      `{include_tasks: "{{ lookup('first_found', p) }}", vars: {p: {files: ["setup-{{ ansible_os_family }}.yml"], paths: [tasks]}}}`,
      ['Debian', 'RedHat'],
    ],
    ['include_role: {name: "web-{{ flavour }}"}', ['a']],
    ['include_role: {name: web-a, tasks_from: "{{ ansible_os_family }}"}', ['from']],
    ['include_role: {name: "{{ anything }}"}', []],
    ['{include_tasks: setup-FreeBSD.yml, when: found.rc == 0}', []],
    ['{include_tasks: "{{ again }}", vars: {again: "{{ again }}main.yml"}}', []],
  ])('%s', (task, expected) => expect(survey(`- ${task}`, files).names).toEqual(expected))
})

it.each([
  ["ansible_os_family == 'Windows'", false],
  ["ansible_facts.system != 'Linux' and enabled", false],
  ["(ansible_distribution | lower) in ['alpine', 'gentoo'] or ansible_pkg_mgr == 'zypper'", false],
  ["not (ansible_os_family in ['Debian', 'RedHat'] or enabled)", false],
  ["[ansible_os_family == 'Debian', ansible_distribution == 'Amazon']", false],
  ["(ansible_system | lower is not search('linux'))", false],
  ["ansible_system | lower is not search('bsd')", true],
  ["not ansible_system is not search('Linux')", true],
  ['is_mac', false],
  ['not is_mac', true],
  ["ansible_distribution == 'Amazon' and ansible_distribution_major_version == '2'", true],
  ["ansible_os_family == 'Suse' or enabled", true],
  ["ansible_facts.selinux is defined and ansible_facts.other | default('') == 'x'", true],
  ['enabled', true],
])('a task under "%s" counts: %s', (when, counts) => {
  const defaults = `enabled: false\nis_mac: "{{ ansible_system == 'Darwin' }}"`
  const { names, problems } = survey(`${lacking('a')}  when: ${when}`, { 'defaults/main.yml': defaults })
  expect([names.length, problems.length]).toEqual(counts ? [1, 1] : [0, 0])
})

it.each([
  ['tasks/setup-Suse.yml', true],
  ['tasks/windows/main.yml', true],
  ['vars/Arch.yml', true],
  ['vars/FreeBSD13.yml', true],
  ['tasks/detect-arch.yml', false],
  ['tasks/RedHat-Suse.yml', false],
  ['tasks/not-windows.yml', false],
  ['tasks/winbind.yml', false],
])('%s is for other systems: %s', (path, expected) => expect(namesOtherSystem(path)).toBe(expected))

it('looks into handlers, templates, variables and parameters', () => {
  const main = `
- {include_vars: "{{ ansible_os_family }}.yml"}
- {template: {src: "{{ item.src }}.j2", dest: a}, loop: [{src: outer}]}
- {assert: {that: ["[] | select('in_assert')"]}, with_in_loop: []}
- picky: {fancy: "{{ plain }}"}
- picky: {fancy: "{{ item.fancy | default(omit) }}"}
- {picky: {never_heard_of: 1}, when: a}`
  const files = {
    'defaults/main.yml': 'plain: false',
    'handlers/main.yml': `${lacking('in_handler')}- win_service:`,
    'vars/Debian.yml': `a: "{{ lookup('in_vars') }}"`,
    'vars/Solaris.yml': `a: "{{ lookup('foreign') }}"`,
    'templates/outer.j2': "{% include 'inner.j2' %}",
    'templates/inner.j2': "{{ a | in_template }}{% include 'outer.j2' %}",
    'templates/unused.j2': '{{ a | unused }}',
  }
  const plugins = ['lookup in_loop', 'lookup in_vars', 'parameter never_heard_of of picky', 'test in_assert']
  expect(survey(main, files).names).toEqual(['filter in_template', 'in_handler', ...plugins])
  expect(survey(main, files, true).names).not.toContain('in_handler')
  expect(survey(main, { ...files, 'defaults/main.yml': 'plain: true' }).names).toContain('parameter fancy of picky')
})

it('what is sure to fail stays an error, and a slip keeps its own warning', () => {
  const main = `${lacking('a')}- include_tasks: "{{ ansible_os_family }}.yml"`
  const { problems } = survey(main, { 'tasks/Debian.yml': `${lacking('a')}- comand: ls` })
  expect(problems.map(({ severity, message }) => `${severity} ${message}`)).toEqual([
    expect.stringMatching(/^error some.collection.a is an Ansible module/),
    'warning unknown module "comand"',
  ])
})

it('check lists each thing once, and says nothing else of files that may never run', async () => {
  const cwd = folder({
    'site.yml': `- {hosts: all, tasks: [{lightsail: , when: a}, include_tasks: "on-{{ ansible_os_family }}.yml"]}`,
    'on-Debian.yml': '- lightsail:\n- {ping: {colour: 1}, sudo: true}\n- debug: {msg: "{{ 1 | hashids_encode }}"}',
  })
  const { exit, stderr } = await muster(['check', 'site.yml'], { cwd })
  expect(exit).toBe(0)
  expect(stderr).toBe(`warning: muster lacks 3 things that the plays may use
Add --with-ansible to run these through an installed Ansible:
  the module lightsail          site.yml:1 and 1 more
  the filter hashids_encode     on-Debian.yml:3
These need a change:
  the parameter colour of ping  on-Debian.yml:2
      The parameters are: data.
A condition may skip them. A task that does come to one fails.
`)
})
