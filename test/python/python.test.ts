import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { MusterError } from '../../src/core/errors.ts'
import { strftime, timestampOf } from '../../src/python/datetime.ts'
import { wildcard } from '../../src/python/fnmatch.ts'
import { formatValue } from '../../src/python/format-spec.ts'
import { dumpJson, parseJson } from '../../src/python/json.ts'
import { parseLiteral } from '../../src/python/literal.ts'
import { compileRegex } from '../../src/python/regex.ts'
import { repr, splitLines } from '../../src/python/text.ts'
import { dumpYaml } from '../../src/python/yaml-dump.ts'
import { quoteWord, splitWords } from '../../src/words/shell-words.ts'
import { parseYamlData } from '../../src/yaml/load.ts'

const seeded = { seed: 20, numRuns: 500 }
const data = fc.jsonValue({ stringUnit: 'binary' }).map((json) => parseJson(JSON.stringify(json)))

describe('what is written reads back the same', () => {
  test('as JSON', () =>
    fc.assert(
      fc.property(data, (value) => repr(parseJson(dumpJson(value))) === repr(value)),
      seeded,
    ))

  test('as a literal', () =>
    fc.assert(
      fc.property(data, (value) => repr(parseLiteral(repr(value))) === repr(value)),
      seeded,
    ))

  test('as shell words', () => {
    fc.assert(
      fc.property(
        fc.array(fc.string()),
        (words) => void expect(splitWords(words.map(quoteWord).join(' '))).toEqual(words),
      ),
      seeded,
    )
  })

  test('as YAML', () => {
    const text = fc.string({ unit: fc.constantFrom(...' \n\t:#-\'"[,é1.n\\', 'word', 'true'), maxLength: 60 })
    const style = { indent: 2, width: 30, sortKeys: false, scalarStyle: '', explicitStart: false, explicitEnd: false }
    fc.assert(
      fc.property(text, text, fc.constantFrom('never', 'innermost'), (key, item, flow) => {
        const value = new Map([[`k${key}`, [item]]])
        expect(parseYamlData(dumpYaml(value, { ...style, flow }))).toEqual(value)
      }),
      seeded,
    )
  })
})

test('any regular expression compiles or is refused in our own words', () => {
  const pattern = fc.string({ unit: fc.constantFrom(...'()[]{}?*+|^$.\\-,:=!<>#1aPwbi'), maxLength: 10 })
  fc.assert(
    fc.property(pattern, (text) => {
      try {
        compileRegex(text).sub('-', 'a1 é')
      } catch (error) {
        expect(error).toBeInstanceOf(MusterError)
      }
    }),
    { ...seeded, numRuns: 3000 },
  )
})

test('a match gives its place and its groups', () => {
  const match = compileRegex('(?P<key>\\w+)=(x)?').search('# port=')
  expect([match.start, match.end, match.group('key'), match.group(2), match.expand('\\g<key>\\n\\2')]).toEqual([
    2,
    7,
    'port',
    undefined,
    'port\n',
  ])
})

test.each(['', 'word', '1 2', '[1', '010', '{1}', '1.2.3', '10.0.0.1', 'true', '[1,,]'])(
  '"%s" is not a literal',
  (text) => {
    expect(parseLiteral(text)).toBeUndefined()
  },
)

test('a literal may be a tuple, or be written in any base', () => {
  expect(parseLiteral("(1,), (2), 0x1f, -0o7, r'\\n' 'x'")).toEqual([[1], 2, 31, -7, '\\nx'])
})

test('words follow shell quoting, and comments only on request', () => {
  expect(splitWords(String.raw`a\ b "c\d\"" '' #e`)).toEqual(['a b', 'c\\d"', '', '#e'])
  expect(splitWords('a #b', { comments: true })).toEqual(['a'])
  expect(() => splitWords('"a')).toThrow('never closed')
})

test.each([
  ['*.d', ['a/b.d', '.d', '\n.d'], ['ad', 'a.d\n']],
  ['?', ['🙂'], ['', 'ab']],
  ['[a-c^]', ['b', '^'], ['d']],
  ['[!]a]', ['b'], [']', 'a']],
  ['[]-]', [']', '-'], ['a']],
  ['[z-aw]', ['w'], ['z', 'm']],
  ['[!]', ['[!]'], ['a']],
  ['[a\\', ['[a\\'], ['a']],
])('the wildcard %j matches %j and not %j', (pattern, matching, others) => {
  expect([...matching, ...others].filter((name) => wildcard(pattern).test(name))).toEqual(matching)
})

test('lines end as in Python', () => {
  expect(splitLines('a\r\nb\r\n\nc\fd\n')).toEqual(['a', 'b', '', 'c', 'd'])
})

test('dates', () => {
  expect(String(timestampOf('2024-2-9t1:02:03.5 -5'))).toBe('2024-02-09 01:02:03.500000-05:00')
  expect(timestampOf('2023-02-29')).toBeUndefined()
  expect(strftime('%F %T %Z %s', new Date(86_400_000), true)).toBe('1970-01-02 00:00:00 UTC 86400')
})

test('in brackets, the value of a key of several lines moves to the next line when the line is full', () => {
  const style = { indent: 2, width: 10, sortKeys: false, flow: 'always', scalarStyle: '' }
  expect(dumpYaml(new Map([['abcdefghij\t\n', 1]]), style)).toBe('{? "abcdefghij\\t\\n"\n  : 1}\n')
})

test.each(['#s', '=5', '+', ','])('the number format "%s" does not suit text', (spec) => {
  expect(() => formatValue('abc', spec)).toThrow('does not suit')
})
