import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { noCounts } from '../../src/core/events.ts'
import { toValue } from '../../src/core/value.ts'
import { itemLabel } from '../../src/report/item-label.ts'
import { emptyBoard, update } from '../../src/report/live/board.ts'
import { picture } from '../../src/report/live/picture.ts'
import { briefRecap } from '../../src/report/live/recap.ts'
import { plain } from '../../src/report/style.ts'
import { stopwatch } from '../../src/report/timing.ts'

const task = { id: 1, name: 'Wait for 東京 and for a good many other things besides', module: 'ping', handler: false }

function boardOf(count: number, finished: number) {
  const board = emptyBoard()
  const hosts = Array.from({ length: count }, (_, index) => `web-${index + 1}`)
  update(board, { type: 'task-started', task, hosts }, 0)
  for (const [index, name] of hosts.entries()) {
    update(board, { type: 'instance', id: `i-${index}`, name, state: 'pending' }, 0)
    update(board, { type: 'instance', id: `i-${index}`, name, state: index < finished ? 'ready' : 'running' }, 2000)
    if (index < finished) update(board, { type: 'task-finished', task, host: name, outcome: 'ok' }, 2000)
    else update(board, { type: 'task-waiting', task, host: name, message: 'refused' }, 2000)
  }
  return board
}

const draw = (board, columns: number, rows: number) => picture(board, { columns, rows, now: 5000, style: plain })

test('a few instances each get a line, with a clock that stops when one is ready', () => {
  const lines = draw(boardOf(3, 2), 79, 24)
  expect(lines.slice(0, 3)).toEqual([
    expect.stringMatching(/web-1 ready +2\.0s/),
    expect.stringMatching(/web-2 ready +2\.0s/),
    expect.stringMatching(/web-3 running +5\.0s/),
  ])
  expect(lines.slice(3)).toEqual([expect.stringMatching(/━+─+ 2\/3 +5\.0s/), '  waiting for web-3', '  refused'])
})

test('200 instances fold into counts and the slowest few', () => {
  const lines = draw(boardOf(200, 150), 79, 24)
  expect(lines[0]).toBe('200 instances: 150 ready, 50 running')
  expect(lines.at(-2)).toContain('web-151, web-152, web-153 and 47 more')
  expect(lines.length).toBeLessThan(10)
})

test("a task's only host is not named where there is a reason to give", () => {
  expect(draw(boardOf(1, 0), 79, 24).slice(2)).toEqual(['  refused'])
})

test('of many instances, those still pending are the ones shown', () => {
  const board = boardOf(200, 0)
  update(board, { type: 'instance', id: 'i-199', name: 'web-200', state: 'pending' }, 2000)
  expect(draw(board, 79, 24)[1]).toMatch(/web-200 pending/)
})

test('the recap leaves out idle counters, and of many hosts names only those in trouble', () => {
  const hosts = new Map([
    ['web-10', { ...noCounts(), ok: 2, failed: 1 }],
    ['web-9', { ...noCounts(), ok: 3, changed: 1 }],
  ])
  expect(briefRecap(hosts, plain)).toEqual(['web-9   ok=3 changed=1', 'web-10  ok=2 changed=0 failed=1'])
  for (let index = 0; index < 30; index++) hosts.set(`db-${index}`, { ...noCounts(), ok: 1 })
  expect(briefRecap(hosts, plain)).toEqual([
    'web-10             ok=2 changed=0 failed=1',
    '31 hosts together  ok=33 changed=1',
  ])
})

test('the picture fits any window', () => {
  for (const board of [boardOf(1, 0), boardOf(8, 3), boardOf(200, 150)]) {
    for (let columns = 12; columns < 130; columns += 7) {
      for (const rows of [2, 4, 9, 50]) {
        const lines = draw(board, columns, rows)
        expect(lines.length).toBeLessThan(rows)
        expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns)
      }
    }
  }
})

test('time is charged to tasks by name, the longest first', () => {
  let now = 0
  const { emit, read } = stopwatch(() => now)
  for (const [name, takes] of [
    ['a', 10],
    ['b', 30],
    ['a', 25],
  ]) {
    emit({ type: 'task-started', task: { ...task, name }, hosts: [] })
    now += takes
  }
  emit({ type: 'recap', hosts: new Map() })
  expect(read().longest).toEqual([
    { name: 'a', milliseconds: 35 },
    { name: 'b', milliseconds: 30 },
  ])
})

const long = 'x'.repeat(100)

test.each([
  [{ a: 1 }, "{'a': 1}"],
  [{ key: 'web', value: long }, 'web'],
  [{ instance_id: 'i-1', tags: long }, 'i-1'],
  [[{ item: { key: 'web', value: long } }, { id: 'i-1', more: long }], 'web, i-1'],
  [long, `${'x'.repeat(69)}...`],
])('a loop item has a short label: %#', (item, label) => {
  expect(itemLabel(toValue(item), false)).toBe(label)
})
