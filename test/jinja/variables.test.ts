import { expect, test } from 'vitest'
import { Sealed, Template, toValue } from '../../src/core/value.ts'
import { evaluate, lazyDict, OMIT, resolve, variablesOf } from '../../src/jinja/index.ts'
import { thrownBy } from '../support/thrown.ts'
import { plain, run, scopeOf, written } from './scope.ts'

test('text that is not a Template is never evaluated, however it is reached', () => {
  const scope = scopeOf('n: 1')
  scope.variables.set('result', toValue({ stdout: '{{ n }}', lines: ['{% if %}'] }))
  scope.variables.set('alias', new Template('{{ result.stdout }}'))
  expect(
    run('{{ [alias, alias ~ "", result.lines[0], lookup("vars", "alias"), query("items", alias)[0]] }}', scope),
  ).toEqual(['{{ n }}', '{{ n }}', '{% if %}', '{{ n }}', '{{ n }}'])
})

test.each(['constructor', '__proto__', 'prototype', 'toString', 'name', 'valueOf', 'call', 'site', 'hasOwnProperty'])(
  'no value has the JavaScript member %s',
  (name) => {
    const values = "['', [], {}, 1, 1.5, (1,), range(1), range, ''.upper, now(), namespace(), cycler(1), omit, vars]"
    expect(run(`{{ ${values} | selectattr('${name}', 'defined') | length }}`)).toBe(0)
    expect(run(`{{ [${name} is defined, '${name}' is filter, {'a': 1} | json_query('{b: a}.${name}')] }}`)).toEqual([
      false,
      false,
      null,
    ])
  },
)

test.each([
  '{% set _ = data.list.append(9) %}',
  '{% do data.list[1].update(z=9) %}',
  "{% do data['list'].clear() %}",
  '{% do (data.list | last).pop("k") %}',
  '{% do alias.list.reverse() %}',
  '{% do vars.data.list.append(9) %}',
  '{% do lookup("vars", "data").list.append(9) %}',
  '{% do (data | json_query("list")).append(9) %}',
])('%s leaves the stored variable alone', (template) => {
  const scope = scopeOf('{data: {list: [1, {k: v}]}, alias: "{{ data }}"}')
  run(template, scope)
  expect(plain(scope.get('data'))).toEqual({ list: [1, { k: 'v' }] })
})

test('a change through a computed method name is refused', () => {
  const scope = scopeOf('list: [1]')
  expect(() => run("{{ list['app' ~ 'end'](2) }}", scope)).toThrow('computed name')
  expect(scope.get('list')).toEqual([1])
})

test('a big variable without templates is walked once and never copied', () => {
  let reads = 0
  const items = Array.from({ length: 1000 }, (_, index) => toValue({ index }))
  const watched = new Proxy(items, { get: (target, key) => (reads++ >= 0 ? target[key] : undefined) })
  const scope = scopeOf()
  scope.variables.set('big', watched)
  expect(resolve(written('{{ big }}'), scope) === watched).toBe(true)
  reads = 0
  expect(run('{{ big[500].index }}', scope)).toBe(500)
  expect(resolve(written('{{ big }}'), scope) === watched).toBe(true)
  expect(reads).toBeLessThan(10)
})

test('reading one host of hostvars reads no other', () => {
  const asked = []
  const scope = scopeOf()
  const hosts = () => expect.unreachable('the hosts were listed')
  const variables = (host) =>
    asked.push(host) && variablesOf(scopeOf(`{name: ${host}, url: "//{{ name }}", bad: "{{ 1 / 0 }}"}`))
  scope.variables.set('hostvars', lazyDict(hosts, variables))
  expect(run("{{ hostvars['web'].url }}", scope)).toBe('//web')
  expect(asked).toEqual(['web'])
})

test('a vault value is opened only when it is read', () => {
  const scope = scopeOf()
  scope.variables.set(
    'login',
    new Map([
      ['user', 'bob'],
      ['password', new Sealed(() => expect.unreachable('it was opened'))],
    ]),
  )
  expect(run('{{ login.user }}', scope)).toBe('bob')
})

test('omit is dropped from containers, and stands for a whole value', () => {
  const scope = scopeOf('args: {a: "{{ omit }}", b: ["{{ omit }}", 1]}')
  expect(plain(resolve(scope.get('args'), scope))).toEqual({ b: [1] })
  expect(resolve(written('{{ none | default(omit, true) }}'), scope)).toBe(OMIT)
})

test('only the outermost keys are templates', () => {
  const scope = scopeOf('{n: a, args: {"{{ n }}": {"{{ n }}": 1}}}')
  expect(plain(resolve(scope.get('args'), scope))).toEqual({ a: { '{{ n }}': 1 } })
})

test('a circle of variables is spelled out', () => {
  const error = thrownBy(() => run('{{ a }}', scopeOf('{a: "{{ b }}", b: "{{ a }}"}')))
  expect(error.hint).toContain('{{ b }} needs {{ a }} needs {{ b }}')
})

test('a bare expression reads backslash escapes', () => {
  expect(evaluate({ text: String.raw`'a\nb'` }, scopeOf())).toBe('a\nb')
})

test('the layers above can add functions and lookups', () => {
  const scope = scopeOf()
  scope.surroundings.functions.set('twice', (args) => [...args, ...args])
  scope.surroundings.lookups.set('inventory_hostnames', ([pattern]) => [`${pattern}-1`, `${pattern}-2`])
  expect(run("{{ twice(lookup('inventory_hostnames', 'web')) }}", scope)).toEqual(['web-1,web-2', 'web-1,web-2'])
})
