import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { builtInRegistry } from '../../src/cli/registry.ts'
import { withPlugins } from '../../src/plugins/index.ts'
import { runOwn } from '../../src/plugins/typescript/own-code.ts'
import { run, scopeOf } from '../jinja/scope.ts'
import { folder, muster } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'

function project(files: Record<string, string | Buffer>) {
  const root = folder(files)
  const warnings = []
  const pluginFolders = { filter: [], test: [], lookup: [] }
  const options = { moduleFolders: [], pluginFolders, warn: (problem) => warnings.push(problem) }
  const { registry, addPlugins } = withPlugins(builtInRegistry(), options)
  const shown = ({ at, message, hint }) =>
    `${at.file}:${at.line}:${at.column} ${message} | ${hint ?? ''}`.replaceAll(`${root}/`, '')
  const problems = addPlugins(root).map(shown)
  function evaluate(expression: string) {
    try {
      return run(`{{ (${expression}) | to_json }}`, scopeOf('{}', { library: registry.library }))
    } catch (error) {
      return shown(error)
    }
  }
  return { registry, problems, warnings, evaluate, shown }
}

it("leaves a built-in module alone for another program's file of its name", () => {
  const { registry } = project({ 'library/user.ts': "throw new Error('must not run')" })
  expect(registry.findModule('user').params).toHaveProperty('shell')
})

describe('filters, tests and lookups', () => {
  const { evaluate, problems, warnings } = project({
    'filter_plugins/own.ts': `import { basename } from 'node:path'
import { twice } from './helper.js'
enum Case { Upper }
export const filters = {
  seen: (...args: unknown[]) => JSON.stringify(args),
  twice, base: (path: string) => basename(path) + Case.Upper,
  made: () => ({ half: 0.5, set: new Set([1]), map: new Map([[1, 2]]), gone: undefined, none: null }),
  spoil(list: number[]) { list.push(9); return list },
  upper: () => 'mine',
  broken: (value: { a: { b: string } }): string => value.a.b,
  odd: () => [() => 1],
  thrown() { throw 'just text' },
  loud: () => console.log('look', { a: 1 }),
}`,
    'filter_plugins/helper.ts': 'export const twice = (n: number) => n * 2',
    'filter_plugins/own.test.ts': 'throw new Error("a test is not loaded")',
    'test_plugins/own.ts': Buffer.from(
      '\ufeffexport const tests = {\r\n long: (s: string) => s.match(/.../) }',
      'utf16le',
    ),
    'lookup_plugins/own.ts': `export const lookups = {
  each: (terms: string[], { end = '' }) => terms.map((term) => term + end), bare: () => 'x' }`,
  })

  it('load without complaint', () => expect(problems).toEqual([]))

  it.each([
    ["{'a': [1, 2.5, none]} | seen(true, b='c') | from_json", '[{"a": [1, 2.5, null]}, true, {"b": "c"}]'],
    ["[1, 2] | map('twice')", '[2, 4]'],
    ["'/a/b' | base", '"b0"'],
    ['0 | made', '{"half": 0.5, "set": [1], "map": {"1": 2}, "none": null}'],
    ["['a' | upper, 'a' | ansible.builtin.upper, 'a' | ansible.legacy.upper]", '["mine", "A", "mine"]'],
    ["['ab', 'abc'] | select('long')", '["abc"]'],
    ["query('each', 'a', 'b', end='!') + query('each', 'c')", '["a!", "b!", "c"]'],
    ['nothing | twice | default(7)', '7'],
    ['{} | broken', "filter_plugins/own.ts:10:60 TypeError: Cannot read properties of undefined (reading 'b') | "],
    ['0 | odd', expect.stringContaining('own.ts:11:3 the result holds a function, which is not data')],
    ['0 | thrown', 'filter_plugins/own.ts:12:3 just text | '],
    ["lookup('bare')", expect.stringContaining('lookup_plugins/own.ts:2:77 a lookup must return a list, not text')],
  ])('%s', (expression, expected) => expect(evaluate(expression)).toEqual(expected))

  it('are given copies', () => {
    const { library } = project({
      'filter_plugins/a.ts': 'export const filters = { spoil: (l) => l.push(9) }',
    }).registry
    expect(run('{{ [l | spoil, l] }}', scopeOf('{l: [1]}', { library }))).toEqual([2, [1]])
  })

  it('print through warnings', () => {
    evaluate('0 | loud')
    expect(warnings).toEqual([expect.objectContaining({ message: expect.stringMatching(/printed: look { a: 1 }$/) })])
  })

  it('are ended if they never end', () => {
    const at = { file: 'a.ts', line: 3, column: 1 }
    const forever = () => {
      for (;;);
    }
    expect(() => runOwn(forever, () => at, 0.05)).toThrow(
      expect.objectContaining({ at, hint: expect.stringContaining('loop') }),
    )
  })
})

it.each([
  ['export const filters = {\n  a: (x: string => x,\n}', /^2:\d+ invalid TypeScript: Unexpected token/],
  ['const a = 1\nconst a = 2', /^2:1 invalid TypeScript: .*already/],
  ['\nconst here = import.meta.dirname', /^2:1 invalid TypeScript: .*__dirname/],
  ['\n\nconst a = await 1', /^3:1 invalid TypeScript: .*async function/],
  ["import { a } from './gone'\nexport const filters = { a }", /^1:\d+ cannot find ".\/gone" to import/],
  ["\nimport a from 'not-installed'\na()", /^2:\d+ cannot find "not-installed" to import \| Install/],
  ["import { option } from 'muster-ec2'\n\noption()", /^3:\d+ muster-ec2 does not export "option"/],
  ["type A = string\nconst a: A = JSON.parse('{')", /^2:19 SyntaxError/],
  ['export const filters = {\n  a: 1 }', /^2:3 the filter "a" must be a function, not a number/],
  ['export const filter = { a: () => 1 }', /^1:1 this file exports no filters/],
])('a mistake at load has its place: %j', (source, expected) => {
  const { problems } = project({ 'filter_plugins/a.ts': source })
  expect(problems.map((line) => line.replace('filter_plugins/a.ts:', ''))).toEqual([expect.stringMatching(expected)])
})

const moduleOf = (parts: string) =>
  `import { dictionary, hostModule, hostPath, path, sh, text } from 'muster-ec2'
export default hostModule({ summary: 'Mine.', params: {}, observe() {}, decide: () => [],
${parts} })`

it.each([
  [moduleOf('parms: {}'), /^2:\d+ .* has no "parms" \| Did you mean "params"/],
  [moduleOf('params: { a: text }'), /the parameter a is declared as a function/],
  [moduleOf('decide: 1'), /needs a function as its "decide"/],
  ['export const a = 1', /^1:1 this file has no module as its default export/],
])('a wrong declaration is the fault of its module: %#', (source, expected) => {
  const { registry, shown } = project({ 'library/a.ts': source })
  expect(shown(registry.findModule('a').fault).replace('library/a.ts:', '')).toMatch(expected)
})

describe.concurrent('in a run', () => {
  const NOTE = moduleOf(`params: { path: path().required(), body: dictionary().default({}), key: text().secret() },
  observe: async (host, { path }) => (await host.run(sh\`cat \${hostPath(path)}\`)).stdout,
  decide({ path, body, key }, before) {
    const after = JSON.stringify(body)
    const write = async (host) => ({ wrote: await host.output(sh\`tee \${hostPath(path)}\`, { stdin: after }) })
    return { changes: before === after ? [] : [write], fields: { key }, differences: [{ before, after }] }
  }`)

  it('a module converges, heeds check mode, and is known to check and doc', async () => {
    const note = { path: "it's $(a) note", body: { a: [1] }, key: "{{ 'open-' ~ 'sesame' }}" }
    const { cwd, run } = localProject([playOf('h1', [{ note }])], {
      'library/note.ts': NOTE,
      'library/unrelated.ts': "require('node:fs').writeFileSync('ran', '')",
      'wrong.yml': '- {hosts: all, tasks: [note: {pth: a}]}',
    })
    expect((await run(['--check', '--diff'])).stdout).toContain('+{"a":[1]}')
    expect(existsSync(join(cwd, note.path))).toBe(false)
    const { output } = await run(['-v'])
    expect(output).toMatch(/changed: .*"wrote"/s)
    expect(output).not.toContain('open-sesame')
    expect(readFileSync(join(cwd, note.path), 'utf8')).toBe('{"a":[1]}')
    expect((await run()).output).toMatch(/ok=1 +changed=0/)
    expect((await muster(['check', 'wrong.yml'], { cwd })).output).toMatch(/unknown parameter "pth".*"path"/s)
    expect((await muster(['doc'], { cwd })).stdout).toMatch(/Your own\n {2}note +Mine\.\n$/)
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })

  it('a role that is included by a name that only the run knows brings its own', async () => {
    const tasks = [{ command: 'echo late', register: 'said' }, { include_role: { name: '{{ said.stdout }}' } }]
    const { cwd, run } = localProject([playOf('h1', tasks)], {
      'roles/late/library/note.ts': NOTE,
      'roles/late/lookup_plugins/a.ts': `let calls = 0
export const lookups = { slow: async () => [++calls], promised: () => Promise.resolve([++calls]) }`,
      'roles/late/tasks/main.yml': `- note: {path: n, body: {a: "{{ [lookup('promised'), lookup('slow'), lookup('slow')] }}"}}`,
    })
    const { exit, output } = await run()
    expect(exit, output).toBe(0)
    expect(readFileSync(join(cwd, 'n'), 'utf8')).toBe('{"a":[1,2,3]}')
    expect((await muster(['doc', 'note'], { cwd })).stdout).toContain('path  (path)')
  })

  it("a failure points at the module's line", async () => {
    const modules = {
      thrown: ["observe: async () => { await null; throw new Error('no luck') }", /3:\d+ {2}no luck/],
      failed: ['observe: (host) => host.output(sh`echo bad >&2; exit 3`)', /3:25 {2}bad/],
      forgot: ['decide: () => [async (host) => { host.output(sh`echo late; exit 1`) }]', /3:\d+ {2}late/],
      unquoted: ["decide: () => ['touch a']", /\d+:\d+ {2}a change must be a script or a function, not text/],
      worded: ['decide: () => [sh`rm ${null}`]', /3:\d+ {2}sh cannot make a word of null/],
      stuck: ['observe: () => new Promise(() => {})', undefined],
    }
    const tasks = Object.keys(modules).map((name) => ({
      [name]: null,
      ignore_errors: true,
      timeout: name === 'stuck' ? 1 : 0,
    }))
    const files = Object.entries(modules).map(([name, [parts]]) => [`library/${name}.ts`, moduleOf(parts)])
    const { output } = await localProject([playOf('h1', tasks)], Object.fromEntries(files)).run()
    for (const [name, [, said]] of Object.entries(modules)) {
      expect(output).toMatch(said ? new RegExp(`library/${name}.ts:${said.source}`) : 'timed out')
    }
    expect(output).toMatch(/ignored=6/)
  })

  it('a promise that never settles waits for a signal, and is no success', async () => {
    const { child, seen, finished } = localProject([playOf('h1', [{ debug: { msg: '{{ 1 | never }}' } }])], {
      'filter_plugins/a.ts': `export const filters = {
  never: () => new Promise(() => setTimeout(() => console.log('still here'), 200).unref()) }`,
    }).start()
    await vi.waitUntil(() => seen.output.includes('still here') || child.exitCode !== null, 60_000)
    child.kill('SIGINT')
    expect((await finished).exit).toBe(130)
  })

  it('what a filter or lookup makes of a secret is masked, under any name', async () => {
    const tasks = ['key | backwards', 'key | first', "lookup('hex', key)", 'key | refuse'].map((expression) => ({
      command: `echo {{ ${expression} }}`,
    }))
    const plays = [playOf('h1', tasks, { vars: { key: "{{ lookup('env', 'AWS_SESSION_TOKEN') }}" } })]
    const { output } = await localProject(plays, {
      'filter_plugins/a.ts': `export const filters = {
  backwards: (s) => [...s].reverse().join(''), first: (s) => s.toUpperCase(),
  refuse(s) { throw new Error('bad ' + s.slice(2)) } }
export const lookups = { hex: async ([s]) => [Buffer.from(s).toString('hex')] }`,
    }).run(['-v'], { env: { AWS_SESSION_TOKEN: 'opensesame' } })
    expect(output).toMatch(/changed=3.*failed=1/)
    expect(output).not.toMatch(/sesame|emases|6f70656e/i)
  })
})
