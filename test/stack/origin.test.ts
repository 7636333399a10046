import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { expiryAfter } from '../../src/stack/expiry.ts'
import { derivedName, STACK_NAME } from '../../src/stack/name.ts'
import { fileOrigin, originOf } from '../../src/stack/origin.ts'
import { folder } from '../support/cli.ts'

function clone(remote: string) {
  const cwd = folder({ 'ansible/site.yml': '', 'ansible/other.yml': '', prod: '', test: '' })
  execFileSync('git', ['init', '-q'], { cwd })
  execFileSync('git', ['remote', 'add', 'origin', remote], { cwd })
  return (name = 'ansible/site.yml') => join(cwd, name)
}

test('clones of one repository share an origin, and other repositories and paths do not', () => {
  const [ssh, https, other] = [
    'git@example.com:team/shop.git',
    'https://user:token@example.com/team/shop',
    'git@example.com:team/blog.git',
  ].map(clone)
  expect(fileOrigin(ssh())).toBe(fileOrigin(https()))
  expect(new Set([ssh(), ssh('ansible/other.yml'), other()].map(fileOrigin)).size).toBe(3)
})

test('inventories and variables set an origin apart, in any order, and secrets do not', () => {
  const path = clone('git@example.com:team/shop.git')
  const origin = (variables: object, inventory = 'prod', variableFiles = []) =>
    originOf(path(), { inventories: [path(inventory)], extraVars: new Map(Object.entries(variables)), variableFiles })
  const usual = origin({ env: 'prod', size: 2 })
  expect(origin({ size: 2, env: 'prod', db_password: 'a', aws_access_key: 'b' })).toBe(usual)
  const others = [
    origin({ env: 'test', size: 2 }),
    origin({ env: 'prod', size: 2 }, 'test'),
    origin({ env: 'prod', size: 2 }, 'prod', ['test.vault']),
  ]
  expect(new Set([usual, ...others]).size).toBe(4)
})

test.each(['/a/my project/si*te.yml', '/.hidden/x.yml', '/日本/語.yml', '/site.yml'])(
  'the name derived from %s is a plain word',
  (file) => {
    expect(derivedName(file).name).toMatch(STACK_NAME)
  },
)

test('a lifetime is read in whole units, and anything else is refused', () => {
  expect(expiryAfter('1d2h30m', new Date('2030-01-01T00:00:00Z'))).toBe('2030-01-02T02:30:00Z')
  for (const wrong of ['', '2', '0h', '-1h', '1.5h', '2 hours']) {
    expect(() => expiryAfter(wrong)).toThrow('not a length of time')
  }
})
