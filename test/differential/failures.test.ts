import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { canStartHosts } from '../support/hosts.ts'
import { loadCase } from './harness/case.ts'
import { mismatches } from './harness/compare.ts'
import { parseFailures, wrongCauses } from './harness/failures.ts'
import { normalise } from './harness/normalise.ts'
import { runCase } from './harness/run.ts'

const failed = (msg: string, more = {}) => ({ failed: true, msg, ...more })
const loop = (...items: object[]) =>
  failed('items failed', { results: items.map((item) => ({ ansible_loop_var: 'item', ...item })) })
const check = (fails: unknown, ansible: object, muster: object) =>
  wrongCauses(parseFailures(fails, 'a step'), [{ ansible, muster }])
const only = (text: string) => [expect.stringContaining(text)]

const MISSING = { 'missing path': '/srv/no' }
const missing = failed('/srv/no does not exist')

describe('a failure', () => {
  it('passes for the same cause and subject, in other words', () => {
    expect(check(MISSING, missing, failed('cannot find "/srv/no".'))).toEqual([])
  })

  it.each([
    ['another cause', '/srv/no: Permission denied', 'muster fails for "denied", not "missing path"'],
    ['a narrower cause in like words', 'group /srv/no does not exist', 'muster fails for "unknown group"'],
    ['no known cause', 'something is amiss with /srv/no', 'muster fails for a cause that'],
    ['another subject', '/srv/other does not exist', 'muster does not name /srv/no'],
    ['a longer name', '/srv/nothing does not exist', 'muster does not name /srv/no'],
    ['a path below the subject', '/srv/no/b does not exist', 'muster does not name /srv/no'],
  ])("is rejected where muster's message gives %s", (_, message, complaint) => {
    expect(check(MISSING, missing, failed(message))).toEqual(only(complaint))
  })

  it("is rejected where the stated cause is muster's but not Ansible's", () => {
    expect(check('denied', missing, failed('Permission denied'))).toEqual(only('Ansible fails for "missing path"'))
  })

  it("may be explained by Ansible's stderr, but only by muster's message", () => {
    const terse = failed('it failed', { stderr: '/srv/no does not exist' })
    expect(check(MISSING, terse, missing)).toEqual([])
    expect(check(MISSING, missing, terse)).toEqual(only('muster fails for a cause that'))
  })

  it("must repeat the task's own message", () => {
    const own = { 'own message': 'nobody home' }
    expect(check(own, failed('nobody home'), failed('nobody home'))).toEqual([])
    expect(check(own, failed('nobody home'), missing)).toEqual(only('muster does not say "nobody home"'))
  })

  it('is compared item by item in a loop', () => {
    const denied = failed('Permission denied')
    const ansible = loop({}, missing, denied)
    expect(check([MISSING, 'denied'], ansible, loop({}, missing, denied))).toEqual([])
    expect(check([MISSING, 'denied'], ansible, loop({}, denied, missing))).toHaveLength(2)
    expect(check(MISSING, ansible, ansible)).toEqual(only('must state 2 cause(s), not 1'))
  })

  it('keeps its message where messages are volatile', () => {
    expect(normalise([missing, { msg: 'done' }], ['msg'], {})).toEqual([missing, { msg: '<string>' }])
  })
})

describe('`fails`', () => {
  it('is needed where Ansible fails, and refused where it does not', () => {
    expect(check(undefined, missing, missing)).toEqual(only('must state 1 cause(s), not 0'))
    expect(check(MISSING, {}, {})).toEqual(only('Ansible does not fail'))
  })

  it.each([['gremlins'], [{}], [{ denied: 'a', 'not empty': 'a' }]])('refuses %j', (fails) => {
    expect(() => parseFailures(fails, 'a step')).toThrow(/^a step: .* is not one cause/)
  })
})

it.skipIf(!(await canStartHosts()))(
  'rejects a real run that fails for another cause than the recorded one',
  async () => {
    const each = loadCase('files/tempfile')
    const { name, fails } = each.tests.find((test) => test.fails.length > 0)
    const ansible = JSON.parse(readFileSync(each.recordFile(), 'utf8')).results[name]
    // Here the folder is there, and the login user may not write to it.
    const playbook = each.playbook.replace('become: true', 'become: false')
    const { results } = await runCase({ ...each, playbook, host: { setUp: 'mkdir /nowhere' } }, 'muster')
    expect(mismatches(ansible, results[name])).toEqual([])
    expect(wrongCauses(fails, [{ ansible, muster: results[name] }])).toEqual(
      only('muster fails for "denied", not "missing path"'),
    )
  },
)
