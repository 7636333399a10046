import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { exampleFiles } from '../docs/pages.ts'
import { copyOfCheckout } from '../support/checkout.ts'
import { folder, isolatedEnvironment, ROOT } from '../support/cli.ts'
import { canRunSandbox, sandboxForTest } from '../support/sandbox.ts'
import { QUICK } from '../support/stack.ts'

const env = { ...isolatedEnvironment(), npm_config_offline: 'true', npm_config_update_notifier: 'false' }
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' })
const machines = await canRunSandbox()

describe('the packed tarball, installed with no network', () => {
  const prefix = folder()
  const installed = join(prefix, 'lib/node_modules/muster-ec2')

  beforeAll(() => {
    const packed = folder()
    run(copyOfCheckout(), 'npm', 'pack', '--pack-destination', packed)
    run(packed, 'npm', 'install', '--global', '--prefix', prefix, `./${readdirSync(packed)[0]}`)
  })

  test.skipIf(!machines)('runs the main job from an empty folder, with no complaint', async () => {
    const job = 'mkdir project && cd project && muster init web && muster up stack.yml --sandbox'
    const PATH = `${prefix}/bin:${process.env.PATH}`
    const { exit, stdout, stderr } = await sandboxForTest().run(['sh', '-c', job], { ...QUICK, PATH })
    const complaints = stderr.replace(/^waiting: .*\n/gm, '')
    expect({ exit, complaints }, stdout).toEqual({ exit: 0, complaints: '' })
    expect(stdout).toMatch(/Stack \S+ is up: 3 instances/)
  })

  test("has the types that the manual's own module and filters compile against", () => {
    const project = folder({ ...exampleFiles(), 'wrong.ts': "import { sh } from 'muster-ec2'\nsh`rm ${{}}`" })
    mkdirSync(join(project, 'node_modules'))
    symlinkSync(installed, join(project, 'node_modules/muster-ec2'))
    const files = [...Object.keys(exampleFiles()).filter((name) => name.endsWith('.ts')), 'wrong.ts']
    const flags = ['--strict', '--noEmit', '--module', 'preserve', '--lib', 'es2023']
    const { stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), [...flags, ...files], { cwd: project, env })
    expect(String(stdout).match(/^\S+?(?=\(\d)/gm), String(stdout)).toEqual(['wrong.ts'])
  })

  test('loads a module in TypeScript', () => {
    expect(run(folder(exampleFiles()), join(prefix, 'bin/muster'), 'doc', 'git_option')).toContain('PARAMETERS')
  })

  test('holds no source and no dependency to resolve', () => {
    expect(readdirSync(installed).sort()).toEqual([
      'LICENSE',
      'README.md',
      'bin',
      'dist',
      'docs',
      'package.json',
      'templates',
    ])
  })

  test('has the licence of every library that the source imports, and of what those bring along', () => {
    const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8')
    const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'))
    const source = files.map((name) => readFileSync(join(ROOT, 'src', name), 'utf8')).join('\n')
    const imported = source.match(
      /(?<=(?:^import .*from |^\} from |import\(|require\()')(@[\w-]+\/)?[\w-][\w.-]*(?=['/])/gm,
    )
    expect(imported).toEqual(expect.arrayContaining(['ssh2', 'yaml', '@aws-sdk/client-ec2']))
    expect([...imported, '@smithy/core', 'asn1'].filter((name) => !notices.includes(`\n${name} `))).toEqual([])
    expect(notices).toContain(readFileSync(join(ROOT, 'node_modules/ssh2/LICENSE'), 'utf8').trim())
  })
})

// muster's own libraries would need the registry, so a package with none stands behind the real prepare script.
test('a global install from a git URL outlives the clone that npm builds it in', () => {
  const manifest = { name: 'tiny', version: '1.0.0', type: 'module', bin: 'built.js', files: ['built.js'] }
  const repository = folder({
    'package.json': JSON.stringify({ ...manifest, scripts: { prepare: 'node prepare.js' } }),
    'prepare.js': readFileSync(join(ROOT, 'scripts/prepare.js')),
    'set-up.js': `(await import('node:fs')).writeFileSync('built.js', '#!/usr/bin/env node\\nconsole.log("built")')`,
  })
  run(
    repository,
    'sh',
    '-c',
    'git init && git add . && git -c user.name=test -c user.email=test@localhost commit -m all',
  )
  const prefix = folder()
  run(prefix, 'npm', 'install', '--global', '--prefix', prefix, `git+file://${repository}`)
  expect(run(prefix, join(prefix, 'bin/tiny'))).toBe('built\n')
  expect(readdirSync(join(prefix, 'lib/node_modules/tiny')).sort()).toEqual(['built.js', 'package.json'])
})

test.each([
  ['global', 'true'],
  ['location', 'global'],
  ['allow_scripts', 'muster-ec2'],
])("set-up installs into the clone, though the user's npm passes down %s=%s", (setting, value) => {
  const clone = folder({
    'package.json': '{"name": "tiny", "type": "module", "devDependencies": {"part": "file:part"}}',
    'part/package.json': '{"name": "part", "version": "1.0.0"}',
    'scripts/set-up.js': readFileSync(join(ROOT, 'scripts/set-up.js')),
    'scripts/build.js': '',
  })
  run(clone, 'npm', 'install', '--package-lock-only')
  run(clone, 'env', `npm_config_prefix=${folder()}`, `npm_config_${setting}=${value}`, 'node', 'scripts/set-up.js')
  expect(readdirSync(join(clone, 'node_modules'))).toContain('part')
})
