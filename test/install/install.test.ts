import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { Header } from 'tar'
import { describe, expect, onTestFinished, test } from 'vitest'
import { folder, muster, writeFiles } from '../support/cli.ts'
import { hasProgram } from '../support/tools.ts'

type Entries = Record<string, string | { type: string; linkpath: string }>

/** Written entry by entry, so that it can hold what no tar program would pack. */
function archive(entries: Entries): Buffer {
  const blocks = Object.entries(entries).flatMap(([path, entry]) => {
    const body = Buffer.from(typeof entry === 'string' ? entry : '')
    const header = new Header({
      path,
      mode: 0o4755,
      size: body.length,
      type: 'File',
      ...(typeof entry === 'string' ? {} : entry),
    })
    header.encode()
    return [header.block, body, Buffer.alloc(-body.length & 511)]
  })
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]))
}

const role = (says: string, dependencies: unknown[] = [], top = '') => ({
  [`${top}tasks/main.yml`]: `- debug: {msg: ran ${says}}`,
  [`${top}meta/main.yml`]: JSON.stringify({ dependencies }),
})

function repository(...versions: [tag: string, files: Record<string, string>][]) {
  const cwd = folder()
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.test', ...args], { cwd, stdio: 'pipe' })
  git('init')
  for (const [tag, files] of versions) {
    writeFiles(cwd, files)
    for (const step of [
      ['add', '.'],
      ['commit', '-m', tag],
      ['tag', tag],
    ])
      git(...step)
  }
  return { url: `git+file://${cwd}`, cwd, git }
}

const ROLES = {
  'acme.web': { 'v1.9': [], 'v1.10': ['acme.base', 'my_own'] },
  'acme.base': { '1.0.0': [{ role: 'acme.web', when: false }] },
}
const COLLECTIONS = {
  'acme.site': { '1.0.0': { 'acme.lib': '>=1.0.0,<2.0.0' }, '2.0.0': { 'acme.lib': '>=3.0.0' }, '3.0.0-rc1': {} },
  'acme.lib': { '1.2.0': {}, '1.10.0': {}, '2.0.0': {} },
  'acme.damaged': { '1.0.0': {} },
}

/** Lists one version a page. Its files are on another origin. */
async function galaxy() {
  const requests: { url: string; authorization?: string; isApi: boolean }[] = []
  const packed = (name: string, version: string) => {
    const [namespace, own] = name.split('.')
    if (ROLES[name]) return archive(role(`${name} ${version}`, ROLES[name][version], `${own}-${version}/`))
    const collection_info = { namespace, name: own, version, dependencies: COLLECTIONS[name][version] }
    return archive({
      'MANIFEST.json': JSON.stringify({ collection_info }),
      ...role(`${name} ${version}`, [], 'roles/main/'),
    })
  }
  function answer({ pathname, searchParams }: URL) {
    const page = Number(searchParams.get('page') ?? 0)
    const next = (all: string[]) => (page + 1 < all.length ? `${pathname}?page=${page + 1}` : null)
    const [, kind, a, b, , version] = pathname.split('/').slice(2)
    const download = (name: string, version: string) => `${files}/${name}/${version}`
    if (pathname === '/api/') return { available_versions: { v1: 'v1/', v3: 'v3/' } }
    if (kind === 'roles' && !a) {
      const id = Object.keys(ROLES).indexOf(`${searchParams.get('owner__username')}.${searchParams.get('name')}`)
      return { results: id < 0 ? [] : [{ id }] }
    }
    const name = kind === 'roles' ? Object.keys(ROLES)[a] : `${a}.${b}`
    const all = Object.keys(ROLES[name] ?? COLLECTIONS[name] ?? {})
    if (all.length === 0) return undefined
    if (kind === 'roles')
      return { results: [{ name: all[page], download_url: download(name, all[page]) }], next_link: next(all) }
    if (!version) return { data: [{ version: all[page] }], links: { next: next(all) } }
    const sha256 = createHash('sha256')
      .update(name === 'acme.damaged' ? '' : packed(name, version))
      .digest('hex')
    return {
      download_url: download(name, version),
      artifact: { sha256 },
      metadata: { dependencies: COLLECTIONS[name][version] },
    }
  }
  async function serve(isApi: boolean) {
    const server = createServer(({ url, headers: { authorization } }, response) => {
      requests.push({ url, authorization, isApi })
      const body = isApi ? JSON.stringify(answer(new URL(url, 'http://galaxy'))) : packed(...url.split('/').slice(1))
      response.writeHead(body ? 200 : 404).end(body)
    }).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    return `http://127.0.0.1:${server.address().port}`
  }
  const [url, files] = [await serve(true), await serve(false)]
  return { url, files, requests }
}

function installer(files: Record<string, string | Buffer>, server = 'http://127.0.0.1:1') {
  const outer = folder({ 'outside/precious': 'mine' })
  const cwd = writeFiles(join(outer, 'project'), files)
  const HOME = join(outer, 'home')
  const options = { cwd, env: { HOME, ANSIBLE_GALAXY_SERVER: server } }
  const run = (...args: string[]) =>
    muster(['install', ...(args[0]?.startsWith('-') === false ? [] : ['-r', 'r.yml']), ...args], options)
  async function ok(...args: string[]) {
    const finished = await run(...args)
    expect(finished.exit, finished.output).toBe(0)
    return finished
  }
  /** What these roles say when a play runs them. */
  async function said(...roles: string[]) {
    writeFiles(cwd, { 'p.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, roles }]) })
    const { output } = await muster(['run', 'p.yml'], options)
    return output.match(/(?<="ran )[^"]+/g) ?? output
  }
  const everything = () =>
    readdirSync(outer, { recursive: true, withFileTypes: true })
      .filter((each) => !each.isDirectory())
      .map(({ name }) => name)
      .sort()
  return { outer, cwd, HOME, run, ok, said, everything }
}

describe('roles', () => {
  test('come from git at a tag and from an archive, with their dependencies, and are replaced only with --force', async () => {
    const base = repository(['v1', role('base')])
    const tool = repository(['1.10', role('1.10', [{ src: base.url, name: 'base', port: 80 }])], ['2.0', role('2.0')])
    const requiring = (version: string) =>
      `- {name: tool, src: "${tool.url}", version: ${version}}\n- include: more.yml\n`
    const { ok, said, cwd, HOME } = installer({
      'r.yml': `\ufeff${requiring('1.10').replaceAll('\n', '\r\n')}`,
      'more.yml': 'roles: [packed.tar.gz]',
      'packed.tar.gz': archive({
        ...role('packed', [], 'top/'),
        'top/tests/self': { type: 'SymbolicLink', linkpath: '../tasks' },
      }),
    })
    await ok()
    expect(await said('tool', 'packed')).toEqual(['base', '1.10', 'packed'])
    expect(readdirSync(join(HOME, '.ansible/roles')).sort()).toEqual(['base', 'packed', 'tool'])
    expect(readdirSync(join(HOME, '.ansible/roles/tool')).sort()).toEqual(['meta', 'tasks'])
    expect((await ok()).output).toBe(
      'tool 1.10 is installed already\npacked is installed already\nbase is installed already\n',
    )

    writeFiles(cwd, { 'r.yml': requiring('2.0') })
    expect((await ok()).stderr).toContain('tool stays at 1.10, though 2.0 is asked for')
    await ok('--force')
    expect(await said('tool')).toEqual(['2.0'])
  })

  test('come from Galaxy at their newest version, though they depend on each other', async () => {
    const { url } = await galaxy()
    const { ok, run, cwd } = installer({ 'r.yml': 'roles: [acme.web]' }, url)
    expect((await ok('-p', 'roles')).stdout.match(/(?<=Installed )\S+ \S+/g)).toEqual([
      'acme.web v1.10',
      'acme.base 1.0.0',
    ])
    await ok('acme.web,v1.9,old', '-p', 'roles')
    expect(readFileSync(join(cwd, 'roles/old/tasks/main.yml'), 'utf8')).toContain('acme.web v1.9')
    await ok('-p', 'alone', '--no-deps')
    expect(readdirSync(join(cwd, 'alone'))).toEqual(['acme.web'])
    expect((await run('acme.web,v3')).stderr).toContain('The newest are: v1.10, v1.9.')
  })
})

test.skipIf(!(await hasProgram('openssl')))(
  'a download goes through HTTPS_PROXY, and its certificate is checked',
  async () => {
    const [key, cert] = ['key', 'cert'].map((name) => join(folder(), name))
    const making = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1 -keyout'
    execFileSync('openssl', [...making.split(' '), key, '-out', cert], { stdio: 'ignore' })
    const site = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
      response.end(archive(role('far'))),
    )
    const tunnels = []
    const proxy = createServer().on('connect', ({ url, headers }, socket) => {
      tunnels.push(`${url} ${atob(headers['proxy-authorization'].slice('Basic '.length))}`)
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
      site.emit('connection', socket)
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void proxy.close())
    const env = { HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${proxy.address().port}` }
    const install = (...more: string[]) => muster(['install', 'https://roles.muster.invalid/far.tgz', ...more], { env })
    expect((await install()).stderr).toMatch(/self.signed certificate/)
    expect((await install('--ignore-certs')).stdout).toContain('Installed far')
    expect(tunnels).toEqual(Array(2).fill('roles.muster.invalid:443 me:p@ss'))
  },
)

describe('collections', () => {
  test('come at the newest versions that fit, and a token goes only to its server', async () => {
    const { url, requests } = await galaxy()
    const { ok, said } = installer({
      'r.yml': 'collections: [acme.site]',
      'ansible.cfg': `[galaxy]\nserver_list = own\n[galaxy_server.own]\nurl = ${url}/api/\ntoken = sesame\n`,
    })
    await ok()
    expect(await said('acme.site.main', 'acme.lib.main')).toEqual(['acme.site 1.0.0', 'acme.lib 1.10.0'])
    expect(new Set(requests.map(({ isApi, authorization }) => `${isApi} ${authorization}`))).toEqual(
      new Set(['true Token sesame', 'false undefined']),
    )
    requests.length = 0
    await ok()
    expect(requests).toEqual([])
    await ok('--collection', 'acme.lib:1.2.0')
    expect(await said('acme.lib.main')).toEqual(['acme.lib 1.2.0'])
  })

  test('come from git and from a URL too', async () => {
    const { url, files } = await galaxy()
    const galaxyYml = 'namespace: own\nname: kit\nversion: 0.1.0\ndependencies: {acme.lib: "*"}'
    const kit = repository(['v1', { 'kit/galaxy.yml': galaxyYml, ...role('kit', [], 'kit/roles/main/') }])
    const collections = [
      { name: kit.url, type: 'git', version: 'v1' },
      { name: `${files}/acme.lib/1.2.0`, type: 'url' },
    ]
    const { ok, said } = installer({ 'r.yml': JSON.stringify({ collections }) }, url)
    await ok()
    expect(await said('own.kit.main', 'acme.lib.main')).toEqual(['kit', 'acme.lib 1.2.0'])
  })
})

test.each([
  ['roles: [acme.nope]', 'r.yml:2:9  cannot install acme.nope: http'],
  ['roles: [{src: acme.web, verison: 1}]', 'Did you mean "version"?'],
  ['roles: [{src: x, scm: hg}]', 'not with hg'],
  ['roles: [r.yml.tgz]', 'there is no file'],
  ['roles: [text.tgz]', 'is no sound tar'],
  ['roles: [cut.tgz]', 'is no sound tar'],
  ['roles: [{src: GIT, version: v9}]', 'has no branch, tag or commit "v9"'],
  ['roles: [{src: GIT, version: --orphan=x}]', 'cannot be a version'],
  ['roles: [{include: r.yml}]', 'includes itself'],
  ['roles: [acme.web]\ncollections: [acme.damaged]', 'does not have the checksum'],
  [
    'collections: [{name: acme.site, version: 2.0.0}]',
    'no version of acme.lib was found that fits what is asked: >=3.0.0 for acme.site',
  ],
  ['collections: [{name: acme.site, version: newest}]', 'is not a range of versions'],
  ['collection: [acme.site]', 'Did you mean "collections"?'],
])('%s installs nothing', async (text, message) => {
  const cut = archive({ ...role('x'), big: createHash('shake256', { outputLength: 9000 }).digest('hex') }).subarray(
    0,
    4000,
  )
  const files = {
    'r.yml': `---\n${text.replace('GIT', repository(['v1', role('x')]).url)}`,
    'text.tgz': '<html>',
    'cut.tgz': cut,
  }
  const { run, everything } = installer(files, (await galaxy()).url)
  const before = everything()
  expect(await run()).toMatchObject({ exit: 1, stderr: expect.stringContaining(message) })
  expect(everything()).toEqual(before)
})

describe('nothing is written outside the folder, and no link leads out of it', () => {
  const link = (linkpath: string, type = 'SymbolicLink') => ({ type, linkpath })
  const UP = '../../../../outside'

  test.each<[string, (outside: string) => Entries]>([
    ['a path that climbs', () => ({ [`${UP}/precious`]: 'theirs' })],
    ['a whole path', (outside) => ({ [`${outside}/precious`]: 'theirs' })],
    ['a file behind a link', () => ({ door: link(UP), 'door/precious': 'theirs' })],
    ['a file behind a whole link', (outside) => ({ door: link(outside), 'door/precious': 'theirs' })],
    ['a hard link', () => ({ twin: link(`${UP}/precious`, 'Link') })],
    ['links that lead out only together', () => ({ 'a/here': link('..'), 'a/out': link('here/..') })],
    ["a dependency's name", () => role('x', [{ src: 'good.tgz', name: '../../outside' }])],
  ])('by %s in an archive', async (_, entries) => {
    const { run, outer, cwd, everything } = installer({ 'r.yml': '[bad.tgz]', 'good.tgz': archive(role('good')) })
    writeFiles(cwd, { 'bad.tgz': archive({ ...role('x'), ...entries(join(outer, 'outside')) }) })
    const before = everything()
    expect((await run('-p', 'roles')).exit).toBe(1)
    expect([everything(), readFileSync(join(outer, 'outside/precious'), 'utf8')]).toEqual([before, 'mine'])
  })

  test("by a link in a repository, a role's name or a collection's", async () => {
    const linked = repository(['v1', role('x')])
    symlinkSync('/etc/passwd', join(linked.cwd, 'meta/.galaxy_install_info'))
    for (const step of [
      ['add', '.'],
      ['commit', '-m', 'link'],
    ])
      linked.git(...step)
    const climbing = repository(['v1', { 'galaxy.yml': 'namespace: ..\nname: outside\nversion: 1.0.0' }])
    const { run, everything } = installer({ 'good.tgz': archive(role('good')) })
    const before = everything()
    expect((await run(linked.url, '-p', 'roles')).stderr).toContain('leads out of it, to /etc/passwd')
    expect((await run('good.tgz,,../../outside', '-p', 'roles', '--force')).stderr).toContain(
      'cannot be the name of a folder',
    )
    expect((await run('good.tgz', '--collection', climbing.url)).stderr).toContain('not the name of a collection')
    expect(everything()).toEqual(before)
  })

  test('--force replaces a link to a working copy, and leaves the copy', async () => {
    const { ok, cwd, outer } = installer({
      'r.yml': '[good.tgz]',
      'good.tgz': archive(role('good')),
      'roles/.keep': '',
    })
    symlinkSync(join(outer, 'outside'), join(cwd, 'roles/good'))
    await ok('-p', 'roles', '--force')
    expect([readdirSync(join(outer, 'outside')), existsSync(join(cwd, 'roles/good/tasks'))]).toEqual([
      ['precious'],
      true,
    ])
  })
})
