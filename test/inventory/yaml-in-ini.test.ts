import { expect, test } from 'vitest'
import { problemOf } from '../../src/core/errors.ts'
import { parseIniInventory } from '../../src/inventory/ini.ts'
import { folder, muster } from '../support/cli.ts'

function reported(section: string, line: string): string[] {
  const problems = []
  try {
    parseIniInventory(`[${section}]\n${line}\n`, 'hosts', (problem) => problems.push(problem))
  } catch (error) {
    problems.push(problemOf(error))
  }
  return problems.map(({ severity, at, message, hint }) => `${severity} ${at.line} ${message} | ${hint}`)
}

test.each([
  ['web:vars', "ansible_ssh_common_args: '-o ProxyJump=gate'", /^warning 2 .*Write ansible_ssh_common_args=VALUE/],
  ['web:vars', 'url:http://a/?b=c', /^warning 2 url .*YAML/],
  ['web:vars', '"url" : a=b', /^warning 2 url .*YAML/],
  ['web:vars', '- port=80', /^warning 2 .*Remove the dash/],
  ['web:vars', 'ansible_user: admin', /^error 2 .*Write ansible_user=VALUE/],
  ['web', "w1 ansible_ssh_common_args:'-o ProxyJump=gate'", /^warning 2 .*Write ansible_ssh_common_args=VALUE/],
  ['web', "w1 ansible_ssh_common_args: '-o ProxyJump=gate'", /^error 2 .*Write ansible_ssh_common_args=VALUE/],
  ['web', 'w1 ansible_port : 22', /^error 2 .*Write ansible_port=VALUE/],
  ['web', 'ansible_port:2222', /^warning 2 .*\[web:vars\]/],
  ['web', 'ansible_user: admin', /^error 2 .*\[web:vars\]/],
  ['web', 'w1.example.com:', /^error 2 .*Remove the colon/],
  ['web', '- w1', /^error 2 .*Remove the dash/],
  ['all:children', '- web', /^error 2 .*Remove the dash/],
  ['all:children', 'web:', /^error 2 .*name alone/],
  ['all:children', 'options: a=b', /^error 2 .*\[all:vars\]/],
])('under [%s], %j is reported', (section, line, expected) => {
  expect(reported(section, line)).toEqual([expect.stringMatching(expected)])
})

test.each([
  ['web:vars', 'url=http://a:80/?b=c'],
  ['web:vars', "ports = {'a': 1}"],
  ['web', 'w1:2222 url=http://a note="a: b" # remark: c'],
  ['web', 'fe80::1'],
  ['web', 'fe80:: a=1'],
  ['web', 'w[1:3]'],
])('under [%s], %j is INI', (section, line) => expect(reported(section, line)).toEqual([]))

test.concurrent.for([
  '[web]\nw1\n[web:vars]\nansible_password: hunter=two',
  '[web]\nw1\n[web:vars]\ndb_pw: hunter',
  '[web]\nw1 ansible_password: hunter',
])('the password in %j is not shown', async (hosts, { expect }) => {
  const cwd = folder({ hosts, 'site.yml': '- hosts: web' })
  const { output } = await muster(['check', '-i', 'hosts', 'site.yml'], { cwd })
  expect(output).toMatch(/hosts:\d.*YAML/)
  expect(output).not.toContain('hunter')
})
