import { describe, expect, it } from 'vitest'
import { folder, muster } from '../support/cli.ts'

async function runWithin(heapMiB: number, tasks: object[], files = {}) {
  const cwd = folder({ 'site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]), ...files })
  const { exit, stderr } = await muster(['run', 'site.yml'], {
    cwd,
    env: { NODE_OPTIONS: `--max-old-space-size=${heapMiB}` },
  })
  expect({ exit, stderr }).toEqual({ exit: 0, stderr: '' })
}

describe('a small heap is enough', () => {
  it('for a large variables file', async () => {
    const user = (n: number) => `  user${n}:\n    name: "number ${n}"\n    groups: [a, b]\n`
    const users = `users:\n${Array.from({ length: 20_000 }, (_, n) => user(n)).join('')}`
    const check = { assert: { that: "users.user19999.name == 'number 19999'" } }
    await runWithin(64, [{ include_vars: 'users.yml' }, check], { 'users.yml': users })
  })

  it('for what a loop builds up, with each step of it in the results', async () => {
    const set_fact = {
      numbers: '{{ numbers | default([]) + [item] }}',
      names: "{{ names | default({}) | combine({'n' ~ item: item}) }}",
      filtered: '{{ (filtered | default([]) + [item]) | list }}',
    }
    const that = [
      'numbers == filtered == names.values() | list == range(4000) | list',
      'built.results[999].ansible_facts.numbers == range(1000) | list',
      'built.results[999].ansible_facts.names | length == 1000',
    ]
    await runWithin(64, [{ set_fact, loop: '{{ range(4000) | list }}', register: 'built' }, { assert: { that } }])
  })
})
