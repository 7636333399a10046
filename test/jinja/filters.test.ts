import { compareSync } from 'bcryptjs'
import { describe, expect, test } from 'vitest'
import { run, scopeOf } from './scope.ts'

describe('instances', () => {
  const scope = scopeOf(`
looped:
  results:
    - {ansible_loop_var: role, role: web, instances: [{instance_id: i-1, public_ip_address: 192.0.2.1, private_ip_address: 10.0.0.1, tags: {Name: web-1}}]}
    - {item: cache, skipped: true}
    - {item: db, instances: [{instance_id: i-2, private_ip_address: 10.0.0.2}]}
old:
  instances: [{id: i-4, public_ip: null, private_ip: 10.0.0.4}]
  tagged_instances: [{id: i-3, public_ip: 192.0.2.3, private_ip: 10.0.0.3}, {id: i-4, public_ip: null, private_ip: 10.0.0.4}]
`)

  test('flattens a looped launch, keeping each item', () => {
    expect(run('{{ looped | instances }}', scope)).toEqual([
      { id: 'i-1', name: 'web-1', public_ip: '192.0.2.1', private_ip: '10.0.0.1', address: '192.0.2.1', item: 'web' },
      { id: 'i-2', name: null, public_ip: null, private_ip: '10.0.0.2', address: '10.0.0.2', item: 'db' },
    ])
  })

  test("lists each of the old module's instances once", () => {
    expect(run("{{ old | instances | map(attribute='address') }}", scope)).toEqual(['192.0.2.3', '10.0.0.4'])
  })

  test('takes a list of results or of instances, and nothing else', () => {
    expect(run("{{ [looped, old.instances] | instances | map(attribute='id') }}", scope)).toEqual(['i-1', 'i-2', 'i-4'])
    expect(() => run("{{ 'i-1' | instances }}")).toThrow('expected a dictionary')
  })
})

// Ansible fails on these, or gives them in no set order.
test.each([
  ["[{'n': 10}, {'n': 9}] | json_query('[sort_by(@, &n)[].n, max_by(@, &n).n, sum([].n)]')", [[9, 10], 10, 19]],
  ['[5, 3, 5] | union([9, 1])', [5, 3, 9, 1]],
  ["[{'k': 'a'}, {}] | groupby('k', default='z') | map('first')", ['a', 'z']],
  ["query('sequence', 'start=3 count=3 stride=-1')", ['3', '2', '1']],
])('%s', (expression, expected) => {
  expect(run(`{{ ${expression} }}`)).toEqual(expected)
})

test('a bcrypt hash verifies', () => {
  expect(compareSync('hunter22', run("{{ 'hunter22' | password_hash('bcrypt', rounds=4) }}"))).toBe(true)
})
