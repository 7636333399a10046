import { execFile, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import {
  chmodSync,
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { ansibleEnvironment } from '../support/ansible.ts'
import { BIN, folder, isolatedEnvironment, muster, startMuster } from '../support/cli.ts'
import { unlessUnavailable } from '../support/tools.ts'

const ansible = await unlessUnavailable('Ansible', ansibleEnvironment)
const PLAIN = 'colour: teal\n'

function vaults(files: Record<string, string | Buffer> = {}) {
  const [cwd, scratch] = [
    folder({ pw: 'first-password\r\n', pw2: 'second-password', 'v.yml': PLAIN, ...files }),
    folder(),
  ]
  const options = (env = {}) => ({ cwd, env: { XDG_RUNTIME_DIR: scratch, ...env } })
  const words = (line: string) => ['vault', ...line.replace('PW', '--vault-password-file pw').split(' ')]
  const run = (line: string, env?: object, stdin?: string) => muster(words(line), { ...options(env), stdin })
  async function ok(...given: Parameters<typeof run>) {
    const finished = await run(...given)
    expect(finished.exit, finished.output).toBe(0)
    return finished.stdout
  }
  const start = (line: string, env: object) => startMuster(words(line), options(env))
  return {
    cwd,
    scratch,
    run,
    ok,
    start,
    path: (name: string) => join(cwd, name),
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
  }
}

describe.skipIf(!ansible)('ansible-vault', () => {
  const oracle = async (cwd: string, line: string) => {
    const env = { ...isolatedEnvironment(), ...ansible }
    return (await promisify(execFile)('sh', ['-c', `ansible-vault ${line} </dev/null 2>&1 | cat`], { cwd, env })).stdout
  }

  test('and muster read what the other wrote, byte for byte and with its label', async () => {
    const bytes = randomBytes(999)
    const { cwd, ok, read, path } = vaults({ a: bytes, b: bytes, empty: '' })
    await ok('encrypt a empty --vault-id prod@pw')
    await oracle(cwd, 'encrypt b --vault-id prod@pw')
    expect(read('a').split('\n')[0]).toBe(read('b').split('\n')[0])
    await oracle(cwd, 'decrypt a empty --vault-id prod@pw')
    await ok('decrypt b PW')
    expect(['a', 'b', 'empty'].map((name) => readFileSync(path(name)))).toEqual([bytes, bytes, Buffer.alloc(0)])
  })
})

test('encrypt wipes the plain text, follows a link, and keeps the mode', async () => {
  const { ok, path, read } = vaults()
  chmodSync(path('v.yml'), 0o640)
  symlinkSync('v.yml', path('link'))
  const old = openSync(path('v.yml'), 'r')
  await ok('encrypt link PW')
  expect(readFileSync(old)).toEqual(Buffer.alloc(PLAIN.length))
  closeSync(old)
  expect([lstatSync(path('link')).isSymbolicLink(), statSync(path('v.yml')).mode & 0o777]).toEqual([true, 0o640])
  expect([read('v.yml').slice(0, 15), await ok('view v.yml PW')]).toEqual(['$ANSIBLE_VAULT;', PLAIN])
  await ok('decrypt v.yml PW')
  expect([read('v.yml'), statSync(path('v.yml')).mode & 0o777]).toEqual([PLAIN, 0o600])
})

test('one file that cannot be done leaves all as they were', async () => {
  const { ok, run, read, cwd } = vaults({ 'w.yml': PLAIN, 'x.yml': PLAIN })
  await ok('encrypt v.yml PW')
  await ok('encrypt w.yml --vault-password-file pw2')
  const all = () => readdirSync(cwd).map(read)
  const before = all()
  for (const [line, message] of [
    [
      'rekey v.yml w.yml PW --new-vault-password-file pw2',
      'w.yml:1:1  this is encrypted, and the vault password does not',
    ],
    ['decrypt v.yml x.yml PW', 'x.yml is not encrypted'],
    ['encrypt x.yml v.yml PW', 'v.yml is encrypted already'],
    ['encrypt x.yml gone.yml PW', 'gone.yml does not exist'],
    ['encrypt x.yml PW --vault-id b@pw2', 'Give --encrypt-vault-id one of: default, b'],
    ['encrypt x.yml --output no/y.yml PW', 'cannot write no/y.yml'],
    ['encrypt x.yml', 'no vault password was given'],
    ['rekey v.yml PW', '--new-vault-password-file'],
    ['create v.yml PW', 'v.yml exists already'],
  ]) {
    expect(await run(line), line).toMatchObject({ exit: 1, stderr: expect.stringContaining(message) })
  }
  expect(all()).toEqual(before)
})

test('rekey takes files under several passwords to a new one', async () => {
  const { ok, run, read } = vaults({ 'w.yml': PLAIN, pw3: 'third-password' })
  await ok('encrypt v.yml PW')
  await ok('encrypt w.yml --vault-id old@pw2')
  await ok('rekey v.yml w.yml PW --vault-id pw2 --new-vault-id new@pw3')
  expect([await ok('view v.yml w.yml --vault-id pw3'), read('w.yml').split('\n')[0]]).toEqual([
    PLAIN + PLAIN,
    '$ANSIBLE_VAULT;1.2;AES256;new',
  ])
  expect((await run('view v.yml PW')).exit).toBe(1)
})

test('encrypt_string gives values that a playbook reads, from words and from the input', async () => {
  const { ok, cwd } = vaults()
  const values = await ok('encrypt_string PW -n one fürst --stdin-name on', {}, 'two\nlines')
  const that = JSON.stringify({ that: ["one == 'fürst'", "vars['on'] | length == 9"] })
  const line = ['exec', 'localhost', '-m', 'assert', '-a', that, '-e', `@${join(folder({ v: values }), 'v')}`]
  expect(await muster([...line, '--vault-password-file', 'pw'], { cwd })).toMatchObject({ exit: 0 })
})

describe('in an editor', () => {
  test('a file is created and changed under its own password and label, and nothing is left behind', async () => {
    const { ok, read, scratch, cwd } = vaults()
    await ok('create new.yml --vault-id b@pw2', { EDITOR: 'echo one >' })
    await ok('edit new.yml --vault-id a@pw --vault-id b@pw2', { EDITOR: 'f() { cp "$1" "$1~"; echo two >>"$1"; }; f' })
    const saved = read('new.yml')
    expect([saved.split('\n')[0], await ok('view new.yml --vault-id pw2')]).toEqual([
      '$ANSIBLE_VAULT;1.2;AES256;b',
      'one\ntwo\n',
    ])
    await ok('edit new.yml --vault-id pw2', { EDITOR: 'true' })
    expect([read('new.yml'), readdirSync(scratch), readdirSync(cwd).sort()]).toEqual([
      saved,
      [],
      ['new.yml', 'pw', 'pw2', 'v.yml'],
    ])
  })

  test('that fails, nothing is saved', async () => {
    const { ok, run, scratch, path } = vaults()
    await ok('encrypt v.yml PW')
    const EDITOR = 'f() { echo half >"$1"; false; }; f'
    for (const line of ['edit v.yml PW', 'create new.yml PW']) expect((await run(line, { EDITOR })).exit).toBe(1)
    expect([await ok('view v.yml PW'), existsSync(path('new.yml')), readdirSync(scratch)]).toEqual([PLAIN, false, []])
  })

  test.each(['SIGTERM', 'SIGHUP'])('no plain text outlasts a %s', async (signal) => {
    const { ok, start, scratch, path } = vaults()
    await ok('encrypt v.yml PW')
    const { child } = start('edit v.yml PW', {
      EDITOR: 'f() { touch open; while [ -e "$1" ]; do sleep 0.05; done; }; f',
    })
    await expect.poll(() => existsSync(path('open')), { timeout: 60_000 }).toBe(true)
    expect(readdirSync(scratch)).toHaveLength(1)
    child.kill(signal)
    await once(child, 'exit')
    expect([readdirSync(scratch), await ok('view v.yml PW')]).toEqual([[], PLAIN])
  })

  test('a file that changes meanwhile is kept, and so is the edit', async () => {
    const { ok, run, read } = vaults()
    await ok('encrypt v.yml PW')
    const { exit, stderr } = await run('edit v.yml PW', { EDITOR: 'echo pulled >v.yml; echo mine >' })
    expect([exit, read('v.yml')]).toEqual([1, 'pulled\n'])
    expect(await ok(`view ${/version is in (\S+)\.$/m.exec(stderr)[1]} PW`)).toBe('mine\n')
  })
})

test.each([
  [['same', 'same'], 0],
  [['same', 'slip'], 1],
])('at a terminal, a new password is asked for twice: %j', async (answers, exit) => {
  const { cwd, read } = vaults()
  const command = `'${process.execPath}' '${BIN}' vault encrypt v.yml`
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { cwd, env: isolatedEnvironment() })
  let [output, asked] = ['', 0]
  terminal.stdout.on('data', (text) => {
    output += text
    for (; asked < output.split('password: ').length - 1; asked++) terminal.stdin.write(`${answers[asked]}\n`)
  })
  expect(await once(terminal, 'close')).toEqual([exit, null])
  expect([read('v.yml') === PLAIN, output.includes('same')]).toEqual([exit === 1, false])
})
