import { join } from 'node:path'
import { expect, test } from 'vitest'
import { problemOf } from '../../../src/core/errors.ts'
import { stackFileSchema } from '../../../src/stack/file/schema.ts'
import { offlineSources } from '../../../src/stack/file/sources.ts'
import { folder } from '../../support/cli.ts'

async function problemsIn(text: string) {
  const problems = []
  await offlineSources(join(folder({ 'stack.yml': text }), 'stack.yml'), ({ problem }) => problems.push(problem)).catch(
    (error) => error.message && problems.push(problemOf(error)),
  )
  return problems.map(({ at, message, hint = '' }) => `${at?.line}:${at?.column} ${message}. ${hint}`)
}

test.each([
  ['instances:\n  web: {cuont: 2}', /^2:9 unknown key "cuont". Did you mean "count"/],
  ['instances:\n  web: {count: -1}', /^2:16 count must be 0 or more/],
  ['instances:\n  web: {count: many}', /^2:16 count must be a whole number/],
  ['instances:\n  web: {image: ubuntu-24.4}', /^2:16 .*Did you mean "ubuntu-24.04"/],
  ['instances:\n  web: {image: ami-0123}', /^2:3 .*which user.*Add "user:"/],
  ['instances:\n  web: {ports: [1-100]}', /^2:16 .*may not include 22.*ssh_from/],
  ['instances:\n  web: {ports: [70000]}', /^2:16 "70000" is not a port/],
  ['instances:\n  web: {tags: {"muster:stack": x}}', /^2:15 .*muster's own/],
  ['instances:\n  web: {user: [a]}', /^2:15 user must be text/],
  ['instances:\n  web: 2', /^2:8 web must be a dictionary/],
  ["instances:\n  it's: {}", /^2:3 "it's" cannot be the name of a group/],
  ['instances:\n  all: {}', /^2:3 "all" cannot be the name of a group/],
  ['instances: [web]', /^1:12 instances must be a dictionary/],
  ['region: us-east-1', /^1:1 a stack file needs "instances"/],
  ['stack: shop*\ninstances: {}', /^1:8 "shop\*" cannot be the name of a stack/],
  ['ssh_from: 10/8\ninstances: {}', /^1:11 "10\/8" is not an address or a range/],
  ['plays: {hosts: web}\ninstances: {}', /^1:8 plays must be a list/],
  ['key: absent\ninstances: {web: }', /the key .*absent .*does not exist.*ssh-keygen/],
])('%j is refused with its place and a way out', async (text, problem) => {
  expect(await problemsIn(text)).toEqual([expect.stringMatching(problem)])
})

test('every mistake is reported at once, and templates wait for their variables', async () => {
  expect(await problemsIn('regoin: x\ninstances:\n  web: {count: "{{ n }}", disk: 0}')).toEqual([
    expect.stringMatching(/^1:1 unknown key "regoin"/),
    expect.stringMatching(/^3:33 disk must be 1 or more/),
  ])
})

test("the editor's schema knows each group's keys and forbids others", () => {
  const { required, properties } = stackFileSchema()
  const group = properties.instances.anyOf[0].additionalProperties
  expect(required).toEqual(['instances'])
  expect(group.additionalProperties).toBe(false)
  expect(group.properties.count.anyOf.map(({ type }) => type)).toEqual(['integer', 'string'])
})
