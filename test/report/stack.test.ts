import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { renderStackEvent } from '../../src/report/stack.ts'
import { coloured, plain } from '../../src/report/style.ts'

const hostOf = (number: number) => ({
  name: `web-${number}`,
  id: `i-${String(number).padStart(17, '0')}`,
  region: 'us-east-1',
  state: 'running',
  instanceType: 't3.micro',
  publicIp: `203.0.113.${number}`,
  privateIp: `172.31.100.${number}`,
  user: 'ubuntu',
  groups: ['web'],
})

const stackOf = (occasion: string, count: number) => ({
  type: 'stack',
  stack: 'shop',
  occasion,
  regions: ['us-east-1'],
  hosts: Array.from({ length: count }, (_, index) => hostOf(index + 1)),
  resources: [],
  attention: [],
  urls: [],
})

test.each([40, 60, 80])('the host table fits %i columns, with a row and an address for each host', (width) => {
  const lines = renderStackEvent(stackOf('up', 3), coloured, width).split('\n')
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width)
  expect(lines.filter((line) => /web-(\d) .*203\.0\.113\.\1/.test(line))).toHaveLength(3)
})

test('only a successful `up` in a window leaves hosts out', () => {
  const ids = (occasion: string, width?: number) =>
    renderStackEvent(stackOf(occasion, 200), plain, width).match(/i-\d+/g)
  expect(ids('up', 120)).toHaveLength(20)
  expect(renderStackEvent(stackOf('up', 200), plain, 120)).toContain('and 180 more')
  for (const whole of [ids('up'), ids('status', 120), ids('failed', 40), ids('interrupted', 40)]) {
    expect(whole).toHaveLength(200)
  }
})

test('a long row of a plan goes on under an indent, and loses no word', () => {
  const details = ['allow tcp 22 from 203.0.113.0/24, all from muster/shop']
  const row = { action: 'create', kind: 'security group', name: 'muster/shop', id: null, details }
  const plan = { type: 'plan', stack: 'shop', rows: [row], caveats: [] }
  const narrow = renderStackEvent(plan, plain, 40)
  expect(narrow).toContain('muster/shop  allow\n    tcp 22 from')
  expect(narrow.split(/\s+/)).toEqual(renderStackEvent(plan, plain).split(/\s+/))
})

test('a next command loses its comment before it would be broken', () => {
  const next = { type: 'next', commands: [{ command: 'muster down stack.yml --sandbox', purpose: 'remove it all' }] }
  expect(renderStackEvent(next, plain, 80)).toContain('# remove it all')
  expect(renderStackEvent(next, plain, 20)).toBe('\n  muster down stack.yml --sandbox')
})
