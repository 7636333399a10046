import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { emptyBoard, update } from '../../src/report/live/board.ts'
import { picture } from '../../src/report/live/picture.ts'
import { maskText } from '../../src/report/mask.ts'
import { printableLines } from '../../src/report/output-lines.ts'
import { plain } from '../../src/report/style.ts'
import { keepSecret } from '../../src/secrets/secrets.ts'
import { lineGatherer } from '../../src/secrets/whole-lines.ts'
import { localProject, playOf } from '../support/local-play.ts'
import { eventsIn } from '../support/stack.ts'

const SECRETS = ['hünter-двa', 'one\ntwo\nsix', 'top\rtip', 'two\nsix\nten']
const KEY = '-----BEGIN RSA PRIVATE KEY-----\nQUJD\nREVG\n-----END RSA PRIVATE KEY-----'
for (const secret of SECRETS) keepSecret(secret)

test('however output is cut into chunks, it is masked as the whole would be', () => {
  const piece = fc.constantFrom(...SECRETS, KEY, '\n', '\r\n', '\r', 'one\n', 'two', ' plain ', '\nten', 'é')
  const property = fc.property(
    fc.array(piece, { maxLength: 12 }),
    fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 }),
    fc.boolean(),
    (pieces, sizes, progress) => {
      const bytes = Buffer.from(pieces.join(''))
      const gatherer = lineGatherer({ progress })
      const given = []
      for (let at = 0, turn = 0; at < bytes.length; at += sizes[turn++ % sizes.length]) {
        given.push(gatherer.add(bytes.subarray(at, at + sizes[turn % sizes.length])))
      }
      expect([...given, gatherer.end()].map((text) => maskText(text)).join('')).toBe(maskText(pieces.join('')))
    },
  )
  fc.assert(property, { seed: 18, numRuns: 3000 })
})

test('a line is held back only while it may be the start of a secret', () => {
  const gatherer = lineGatherer({ progress: true })
  const given = ['a\nb', '\none\n', 'three\n', '10%\r20', '%\r'].map((text) => gatherer.add(Buffer.from(text)))
  expect(given).toEqual(['a\n', 'b\n', 'one\nthree\n', '10%\r', ''])
})

test('an endless line is given in parts, and none is cut inside a secret', () => {
  const gatherer = lineGatherer({ progress: false })
  const filler = 'x'.repeat(2 ** 20)
  expect(gatherer.add(Buffer.from(`${filler}hünter`))).toHaveLength(filler.length)
  expect(gatherer.add(Buffer.from('-двa\n'))).toBe('hünter-двa\n')
})

test('colours are dropped, and hide no secret', () => {
  expect(printableLines('hün\x1b[31mter\x1b[0m-двa\r\n10%\r100%\n\x07\n')).toEqual(['********', '100%', '\\u0007'])
})

test('the live view has the last line of each slow command', () => {
  const [board, task] = [emptyBoard(), { id: 1, name: 'Build', module: 'shell' }]
  update(board, { type: 'task-started', task, hosts: ['a', 'b', 'c'] }, 0)
  for (const [host, text] of [
    ['a', 'first\n'],
    ['a', 'x\nhünter-двa built\n\n'],
    ['b', 'other\n'],
    ['c', 'done\n'],
  ]) {
    update(board, { type: 'task-output', task, host, text }, 0)
  }
  update(board, { type: 'task-finished', task, host: 'c', outcome: 'ok' }, 0)
  const at = (now: number) => picture(board, { columns: 79, rows: 24, now, style: plain }).slice(1)
  expect([at(100), at(5000)]).toEqual([[], ['  a | ******** built', '  b | other']])
})

const SLOW =
  'printf "a {{ token[:4] }}"; sleep 0.2; echo "{{ token[4:] }} b"; until [ -e go ]; do sleep 0.05; done; printf end >&2'

test('--follow prints lines with their host while the command runs', async () => {
  const tasks = [{ shell: SLOW }, { shell: 'echo hush', no_log: true }, { command: 'echo no', args: { creates: '/' } }]
  const { start, cwd } = localProject([playOf('h1', tasks)])
  const { seen, finished } = start(['--follow', '-e', 'token=abcdef'])
  await expect.poll(() => seen.stdout, { timeout: 60_000 }).toContain('h1 | a ******** b\n')
  writeFileSync(join(cwd, 'go'), '')
  expect((await finished).stdout.match(/^h1 \|.*/gm)).toEqual(['h1 | a ******** b', 'h1 | end'])
})

test('--json has an event for them, and a plain run prints none', async () => {
  const { run } = localProject([playOf('h1', [{ shell: SLOW }, { shell: 'echo hush', no_log: true }])], { go: '' })
  const events = eventsIn(await run(['--json', '-e', 'token=abcdef']), 'task-output')
  expect(events.map(({ host, stream, lines }) => [host, stream, lines])).toEqual([
    ['h1', 'stdout', ['a ******** b']],
    ['h1', 'stderr', ['end']],
  ])
  expect((await run(['-e', 'token=abcdef'])).stdout).not.toContain('h1 |')
})
