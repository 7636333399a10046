import { createHash, randomBytes } from 'node:crypto'
import { PassThrough, Readable, Writable } from 'node:stream'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sh } from '../../src/connection/script.ts'
import { CAPTURE_LIMIT } from '../../src/connection/shell/reply.ts'
import { Unreachable } from '../../src/core/errors.ts'
import { eventually } from '../support/patience.ts'
import { output, run } from './support.ts'

const scratch = () => `/tmp/muster-test-${randomBytes(6).toString('hex')}`
const isRunning = async (shell, pid) => /\) [^Z] /.test(await output(shell, `cat /proc/${pid}/stat`))

/** What every shell promises, whatever carries it. `open` gives a function that makes shells on one connection. */
export function shellContract(open: () => () => unknown) {
  test('keeps status, stdout and stderr apart, and 255 is only a status', async () => {
    const shell = open()()
    for (const foreign of [false, true]) {
      const result = await run(shell, 'printf out; printf err >&2; exit 255', { foreign })
      expect(result).toEqual({ status: 255, stdout: 'out', stderr: 'err' })
    }
  })

  test('carries any bytes both ways', async () => {
    const shell = open()()
    const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte)
    const echoes = async (bytes, foreign) => {
      const stdin = Buffer.from(bytes)
      const [out, err] = await Promise.all(
        [sh`cat`, sh`cat >&2`].map((script) => shell.run(script, { stdin, foreign })),
      )
      expect([out.stdout, err.stderr]).toEqual([stdin, stdin])
    }
    const examples = [
      [everyByte, true],
      [everyByte, false],
      [Buffer.from('-n%s\\0011\n\n'), false],
    ]
    await fc.assert(fc.asyncProperty(fc.uint8Array({ maxLength: 200 }), fc.boolean(), echoes), {
      seed: 1,
      numRuns: 15,
      examples,
    })
  })

  test('no script disturbs the next', async () => {
    const shell = open()()
    const before = await output(shell, 'echo $$; pwd; umask')
    const scripts = [
      'if then',
      "echo 'open",
      'exit 3',
      'exec true',
      'set -e; false; echo on',
      'cat; read x',
      'set; set -xv',
    ]
    scripts.push('cd /; umask 777; trap "" TERM; exec >&- 2>&-', 'cat <<END', 'echo() { :; }; PATH=', '}; )')
    const results = await Promise.all(
      [false, true].flatMap((foreign) => scripts.map((code) => run(shell, code, { foreign }))),
    )
    expect(results.filter(({ status }) => status === 3)).toHaveLength(2)
    expect(results.filter(({ stdout }) => stdout === 'on\n')).toEqual([])
    expect(await output(shell, 'echo $$; pwd; umask')).toBe(before)
  })

  test('the environment is for one script, and stays text', async () => {
    const shell = open()()
    const value = `a 'b' "$(c)" \`d\` \\n\né`
    expect((await run(shell, 'printf %s "$V"', { environment: new Map([['V', value]]) })).stdout).toBe(value)
    expect(await output(shell, 'echo "${V-unset}"')).toBe('unset')
    await expect(run(shell, ':', { environment: new Map([['a;b', '']]) })).rejects.toThrow('cannot be the name')
  })

  test('calls on one shell keep their order, whatever their kind', async () => {
    const shell = open()()
    const file = scratch()
    const [, , , , last] = await Promise.all([
      run(shell, `sleep 0.1; echo 1 >${file}`),
      run(shell, `cat >>${file}`, { stdin: Readable.from(['2\n']) }),
      run(shell, `echo 3 >>${file}`, { signal: new AbortController().signal }),
      run(shell, `echo 4 >>${file}`, { foreign: true }),
      output(shell, `cat ${file}; rm ${file}`),
    ])
    expect(last).toBe('1\n2\n3\n4')
  })

  test('a long command does not hold up other users of the connection', async () => {
    const newShell = open()
    const pipe = scratch()
    await run(newShell(), `mkfifo ${pipe}`)
    const waiting = output(newShell(), `cat ${pipe}; rm ${pipe}`)
    await run(newShell(), `echo through >${pipe}`)
    expect(await waiting).toBe('through')
  })

  test('streams large input and output', async () => {
    const shell = open()()
    const bytes = randomBytes(5_000_000)
    const hash = createHash('sha256')
    const stdout = new Writable({
      write(chunk, _, done) {
        hash.update(chunk)
        setImmediate(done)
      },
    })
    const result = await run(shell, 'cat', { stdin: bytes, stdout, foreign: true })
    await new Promise((resolve) => stdout.end(resolve))
    expect(result).toEqual({ status: 0, stdout: '', stderr: '' })
    expect(hash.digest('hex')).toBe(createHash('sha256').update(bytes).digest('hex'))
  })

  test('streams both ways at once, and ends with the script even if its input goes on', async () => {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()]
    stdout.on('data', (line) => stdin.write(`${Number(line) + 1}\n`))
    const rally = 'n=0; while [ $n -lt 3 ]; do echo $n; read n; done; exit $n'
    expect(await run(open()(), rally, { stdin, stdout })).toMatchObject({ status: 3 })
  })

  test('input that a script leaves unread is never run', async () => {
    const shell = open()()
    const file = scratch()
    const stdin = `touch ${file}\n`.repeat(150_000)
    expect(await run(shell, 'read line; exit 7', { stdin })).toMatchObject({ status: 7 })
    expect(await output(shell, `test -e ${file} || echo absent`)).toBe('absent')
  })

  test('a script never sees the end of an input that failed', async () => {
    const shell = open()()
    const file = scratch()
    async function* failing() {
      yield Buffer.alloc(3_000_000)
      throw new Error('the disk is gone')
    }
    const copy = run(shell, `cat >/dev/null; touch ${file}`, { stdin: Readable.from(failing()) })
    await expect(copy).rejects.toThrow('the disk is gone')
    expect(await output(shell, `test -e ${file} || echo absent`)).toBe('absent')
  })

  test('a background child neither holds up the command nor writes into the next, and lives on', async () => {
    const shell = open()()
    const pipe = scratch()
    const child = `{ read go <${pipe}; echo late; echo late >&2; echo alive >${pipe}; } &`
    expect(await run(shell, `mkfifo ${pipe}; ${child} echo early`, { foreign: true })).toEqual({
      status: 0,
      stdout: 'early\n',
      stderr: '',
    })
    expect(await run(shell, `echo >${pipe}; cat ${pipe}; rm ${pipe}`)).toEqual({
      status: 0,
      stdout: 'alive\n',
      stderr: '',
    })
  })

  test('a command may reopen /dev/stdout without losing output', async () => {
    expect(await output(open()(), 'echo a; echo b >/dev/stdout', { foreign: true })).toBe('a\nb')
  })

  test('abort kills the command and its children, but not what earlier commands left', async () => {
    const newShell = open()
    const shell = newShell()
    const file = scratch()
    const detached = await output(shell, 'sleep 600 >/dev/null 2>&1 & echo $!', { foreign: true })
    const controller = new AbortController()
    const options = { foreign: true, signal: controller.signal }
    const stubborn = `trap "" TERM; (sleep 600 & echo $! >${file}); sleep 600 & echo $! >>${file}; wait`
    const running = Promise.allSettled([run(shell, stubborn, options), run(shell, `echo next >>${file}`, options)])
    const watcher = newShell()
    await eventually(async () => expect(await output(watcher, `cat ${file}`)).toMatch(/^\d+\n\d+$/))
    controller.abort(new Error('time is up'))
    expect((await running).map(({ reason }) => reason.message)).toEqual(['time is up', 'time is up'])
    const pids = (await output(shell, `cat ${file}; rm ${file}`)).split('\n')
    expect(await Promise.all([...pids, detached].map((pid) => isRunning(shell, pid)))).toEqual([false, false, true])
    await run(shell, `kill ${detached}`)
  })

  test('a killed shell fails the command, is not taken for a lost host, and is replaced', async () => {
    const shell = open()()
    const error = await run(shell, 'kill -9 $$').catch((error) => error)
    expect(error.message).toContain('was killed')
    expect(error).not.toBeInstanceOf(Unreachable)
    expect(await output(shell, 'echo again')).toBe('again')
  })
}

export function floodContract(open: () => () => unknown) {
  test('200 MB of output is cut short with a note, and the shell goes on', async () => {
    const shell = open()()
    const { status, stdout, stderr } = await shell.run(sh`head -c 200000000 /dev/zero; exit 4`, { foreign: true })
    expect([status, stdout.length]).toEqual([4, CAPTURE_LIMIT])
    expect(stderr.toString()).toContain('output cut short: stdout had 200000000 bytes')
    await expect(shell.run(sh`head -c ${CAPTURE_LIMIT + 1} /dev/zero`)).rejects.toThrow('keeps only the first')
    expect(await output(shell, 'echo fine')).toBe('fine')
  })
}
