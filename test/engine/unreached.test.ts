import { expect, test } from 'vitest'
import { playOf } from '../support/local-play.ts'
import { launch, project } from '../support/stack.ts'

const firstTime = 'first is defined'
const first = launch('kept')

test.each([
  ['a rescue', [playOf('localhost', [first, { block: [{ fail: null, when: firstTime }], rescue: [launch('extra')] }])]],
  [
    'a handler',
    [
      playOf('localhost', [first, { debug: null, changed_when: firstTime, notify: 'more' }], {
        handlers: [launch('extra', {}, { name: 'more' })],
      }),
    ],
  ],
  [
    'a play without hosts',
    [playOf('localhost', [first]), playOf("{{ 'localhost' if first is defined else 'none*' }}", [launch('extra')])],
  ],
])('--prune spares what was launched in %s that this run did not reach', async (_, plays) => {
  const { ok, names } = await project({ 'site.yml': JSON.stringify(plays) })
  await ok('up site.yml --stack s -e first=1')
  const { stderr } = await ok('up site.yml --stack s --prune --yes')
  expect(await names()).toEqual(['extra', 'kept'])
  expect(stderr).toContain('not pruned')
})
