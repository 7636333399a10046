import { expect, test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

const tasks = [
  { set_stats: { data: { n: 1, list: [1], text: 'x', dict: { a: 1, inner: { p: 1 } }, mixed: 1 } } },
  { set_stats: { data: { dict: { b: 1, inner: { q: 1 } }, mixed: 'x' } } },
  { set_stats: { data: { own: 3 }, per_host: true }, loop: [1, 2] },
  { set_stats: { data: { last: 2 }, aggregate: false } },
  { set_stats: { data: { failed: 1 } }, failed_when: true, ignore_errors: true },
  { set_stats: { data: { token: 'hidden-words' }, aggregate: false }, no_log: true },
]
const project = localProject([playOf('h1,h2', tasks)])

test('show_custom_stats prints what set_stats added up, as Ansible spaces it', async () => {
  const { stdout } = await project.run([], { env: { ANSIBLE_SHOW_CUSTOM_STATS: 'true' } })
  expect(
    stdout
      .split(/PLAY RECAP.*CUSTOM STATS: \*+\n/s)[1]
      .split('\n')
      .slice(0, 4),
  ).toEqual([
    '\th1: { "own": 6}',
    '\th2: { "own": 6}',
    '',
    '\tRUN: { "dict": {  "a": 1,  "b": 1,  "inner": {   "p": 1,   "q": 1  } }, "last": 2, "list": [  1,  1 ], "mixed": 2, "n": 2, "text": "xx", "token": "********"}',
  ])
})

test('without the setting, only --json has them', async () => {
  const [plain, json] = await Promise.all([project.run(), project.run(['--json'])])
  expect(plain.stdout).not.toContain('CUSTOM STATS')
  const events = json.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(events.find(({ type }) => type === 'custom-stats')).toMatchObject({ run: { n: 2 }, hosts: { h2: { own: 6 } } })
})
