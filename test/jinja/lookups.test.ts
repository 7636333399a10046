import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { findFile, requireFile, runLookup } from '../../src/jinja/index.ts'
import { secrets } from '../../src/secrets/secrets.ts'
import { folder as folderOf } from '../support/cli.ts'
import { thrownBy } from '../support/thrown.ts'
import { plain, run, scopeOf } from './scope.ts'

const FILES = {
  'files/a.ini': '[DEFAULT]\nroot=/srv\n[web]\nPort = 80\npath: %(root)s/w\nmulti = a\n  b\nmy key = v\n',
  'files/a.properties': 'user.name=bob\n',
  'files/a.csv': 'h1,"a,b",3\nh 2,c,4\n',
  'files/t.txt': ' {{ x }} \n\n',
  'files/conf/b.conf': '',
  'files/conf/a.conf': '',
  't.txt': 'shadowed',
  'templates/t.j2': '{{ x }}{{ n }} {{ template_path }}\n',
}

test.each([
  ["lookup('file', 't.txt')", ' {{ x }}'],
  ["lookup('file', 't.txt', lstrip=true, rstrip=false)", '{{ x }} \n\n'],
  ["lookup('ini', 'port section=web file=a.ini')", '80'],
  ["query('ini', 'path', 'multi', 'my key', 'nope', section='web', file='a.ini')", ['/srv/w', 'a\nb', 'v', '']],
  ["query('ini', 'p.*', section='web', file='a.ini', re=true)", ['80', '/srv/w']],
  ["lookup('ini', 'user.name type=properties file=a.properties')", 'bob'],
  ["lookup('csvfile', 'h1 file=a.csv delimiter=,')", 'a,b'],
  ["lookup('csvfile', 'h 2', file='a.csv', delimiter=',', col=2)", '4'],
  ["query('fileglob', 'conf/*.conf') | map('basename')", ['a.conf', 'b.conf']],
  ["lookup('template', 't.j2', template_vars={'x': 1})", '17 t.j2\n'],
  ["lookup('pipe', 'cat t.txt')", 'shadowed'],
])('%s', (expression, expected) => {
  expect(run(`{{ ${expression} }}`, scopeOf('n: 7', { folder: folderOf(FILES) }))).toEqual(expected)
})

test('a missing file lists where it was looked for', () => {
  const { surroundings } = scopeOf('{}', { folder: '/play' })
  expect(findFile('x', 'vars', surroundings)).toBeUndefined()
  expect(thrownBy(() => requireFile('x', 'vars', surroundings)).hint).toBe('Looked for:\n  /play/vars/x\n  /play/x')
})

test.each(['["{{ nowhere }}.x", t.txt]', '[{files: ["{{ nowhere }}", t.txt]}]'])(
  'with_first_found: %s passes over the undefined name',
  (terms) => {
    const folder = folderOf(FILES)
    const scope = scopeOf(`terms: ${terms}`, { folder })
    scope.surroundings.soughtKind = 'files'
    expect(runLookup('first_found', scope.get('terms'), scope)).toEqual([join(folder, 'files/t.txt')])
  },
)

test('with_items fails on an undefined term, and drops an omitted one', () => {
  const scope = scopeOf('{bad: [1, "{{ nowhere }}"], fine: [[1], "{{ omit }}", 2]}')
  expect(() => runLookup('items', scope.get('bad'), scope)).toThrow('"nowhere" is undefined')
  expect(plain(runLookup('items', scope.get('fine'), scope))).toEqual([1, 2])
})

describe('password', () => {
  test('is saved privately, masked, and the same the next time', () => {
    const folder = folderOf()
    const ask = () => run("{{ lookup('password', 'keys/db length=12 chars=digits') }}", scopeOf('{}', { folder }))
    const password = ask()
    expect(password).toMatch(/^\d{12}$/)
    expect(ask()).toBe(password)
    expect(readFileSync(join(folder, 'keys/db'), 'utf8')).toBe(`${password}\n`)
    expect(statSync(join(folder, 'keys/db')).mode & 0o777).toBe(0o600)
    expect(secrets().has(password)).toBe(true)
  })

  test('keeps its salt, so that its hash is stable', () => {
    const scope = scopeOf('{}', { folder: folderOf({ db: 'hunter22\n' }) })
    const hash = run("{{ lookup('password', 'db encrypt=md5_crypt') }}", scope)
    const [, salt] = /^hunter22 salt=(.{8})\n$/.exec(readFileSync(join(scope.surroundings.baseFolder, 'db'), 'utf8'))
    expect(hash).toBe(run(`{{ 'hunter22' | password_hash('md5', '${salt}') }}`))
    expect(run("{{ [lookup('password', 'db encrypt=md5_crypt'), lookup('password', 'db')] }}", scope)).toEqual([
      hash,
      'hunter22',
    ])
  })
})

test.each(["pipe', 'touch made", "lines', 'touch made", "password', 'made"])(
  "in a plan, lookup('%s') changes nothing and says so",
  (call) => {
    const scope = scopeOf('{}', { folder: folderOf(), readOnly: true })
    expect(run(`{{ lookup('${call}') }}`, scope)).toMatch(/^\(.*\)$/)
    expect(readdirSync(scope.surroundings.baseFolder)).toEqual([])
    expect(scope.warnings).toHaveLength(1)
  },
)

test('url fetches over HTTP', async () => {
  // The lookup blocks this process, so the server needs its own.
  const server = spawn(process.execPath, [
    '-e',
    `require('http').createServer((request, reply) => reply.writeHead(request.url === '/' ? 200 : 404).end('a\\n' + request.headers.authorization))
       .listen(0, '127.0.0.1', function () { console.log(String(this.address().port)) })`,
  ])
  onTestFinished(() => void server.kill())
  const address = `http://127.0.0.1:${Number(await once(server.stdout, 'data'))}`
  expect(run(`{{ query('url', '${address}/', username='u', password='p', timeout=60) }}`)).toEqual(['a', 'Basic dTpw'])
  expect(() => run(`{{ lookup('url', '${address}/x?token=t', timeout=60) }}`)).toThrow(
    `cannot fetch ${address}/x: the server answered 404`,
  )
})
