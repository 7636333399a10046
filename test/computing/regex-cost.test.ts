import { expect, test } from 'vitest'
import { longestQuickText } from '../../src/computing/regex-cost.ts'

test.for([
  /(a+)+$/,
  /(a|a)*b/,
  /(?:a?)*b/,
  /(?=(a*)*b)/,
  /(a{1,2})+b/,
  /(a|aa){1,}?b/,
  /(a|a){40}b/,
  /(.*a){12}b/,
  /[(](\)+)+b/,
  /a*a*a*a*a*a*a*a*b/,
  new RegExp(`${'a?'.repeat(40)}${'a'.repeat(40)}`),
])('%s is not trusted with 40 characters', (regex) => {
  expect(longestQuickText(regex)).toBeLessThan(40)
})

test.for([/^web-(\d+)$/, /^(.*)\.(.*)$/, /^#?\s*Port\s+\d+/, /[(+]+[)*]\+\*/, /^(\d{1,3}\.){3}\d{1,3}$/, /\u{2a}+/u])(
  '%s needs no watchdog for a line',
  (regex) => {
    expect(longestQuickText(regex)).toBeGreaterThan(120)
  },
)

test('a search that may start anywhere is trusted with less', () => {
  const anchored = longestQuickText(/^\s*x/)
  for (const regex of [/\s*x/, /^\s*x/m, /^y|\s*x/]) expect(longestQuickText(regex)).toBeLessThan(anchored / 100)
})
