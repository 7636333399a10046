import { expect, it } from 'vitest'
import { folder, muster, recap } from '../support/cli.ts'

const role = {
  'roles/web/tasks/main.yml': '- debug: {msg: reached}',
  'roles/web/meta/argument_specs.yml': `argument_specs:
  main:
    options:
      size: {type: int, required: true, description: "Such as {{ undefined }}"}
      colour: {choices: [red, blue]}
      sites: {type: list, elements: dict, options: {tls: {type: bool, required: true}}}`,
}

const run = (play: string) =>
  muster(['run', 'site.yml'], {
    cwd: folder({ ...role, 'site.yml': `- {hosts: localhost, gather_facts: false, ${play}}` }),
  })

it('counts the check of valid arguments as a task', async () => {
  const { stdout } = await run('vars: {sites: [tls: yes]}, roles: [{role: web, size: "2"}]')
  expect(recap(stdout).localhost).toMatchObject({ ok: 2, failed: 0 })
})

it('takes a boolean for a number, as Ansible does', async () => {
  const { exit, output } = await run('roles: [{role: web, size: true}]')
  expect(exit, output).toBe(0)
})

it('names every bad argument before the role starts', async () => {
  const { exit, output } = await run('vars: {colour: green, sites: [{}]}, roles: [{role: web, size: big, extra: 1}]')
  expect(exit).toBe(2)
  expect(output).toMatch(/size must be a whole number.*colour must be one of.*sites\.tls.*unknown argument extra/)
  expect(output).not.toContain('reached')
})

it('skips the check when told to', async () => {
  const { stdout } = await run('tasks: [include_role: {name: web, rolespec_validate: false}]')
  expect(stdout).toContain('reached')
})
