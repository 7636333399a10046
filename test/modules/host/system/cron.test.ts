import { expect, test } from 'vitest'
import { toDict } from '../../../../src/core/value.ts'
import { cron } from '../../../../src/modules/host/system/cron.ts'
import { readArguments } from '../../../../src/modules/sdk/read-arguments.ts'

const decide = (given, table = '') => cron.decide(readArguments(cron.params, toDict(given)), { table })

test('a job with no name is added once, and can be removed', () => {
  const job = { minute: '5', job: 'backup' }
  const [{ after }] = decide(job).differences
  expect(after).toBe('#Ansible: backup\n5 * * * * backup\n')
  expect(decide(job, after).changes).toEqual([])
  expect(decide({ ...job, state: 'absent' }, after).differences[0].after).toBe('')
})

test('a variable needs a name', () => {
  expect(() => decide({ env: true, value: '1' })).toThrow('missing required arguments: name')
})
