import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { MusterError } from '../../src/core/errors.ts'
import { Template } from '../../src/core/value.ts'
import { repr } from '../../src/python/text.ts'
import { loadYaml, parseYamlData, parseYamlDocuments } from '../../src/yaml/load.ts'
import { keyPosition, valuePosition } from '../../src/yaml/positions.ts'
import { thrownBy } from '../support/thrown.ts'

const load = (text: string, warn?) => loadYaml(text, { file: 'f.yml', warn })

describe('YAML as Ansible reads it', () => {
  it.each([
    ['[yes, No, on, OFF, y, n, ~, null]', "[True, False, True, False, 'y', 'n', None, None]"],
    ['[0644, 0o644, 09, 0x1F, 0b11, 1_000, -0]', "[420, '0o644', '09', 31, 3, 1000, 0]"],
    ['[22:22, 80:80, 0:30]', "[1342, '80:80', '0:30']"],
    [
      '[1.0, 1, 1e3, 1.0e3, 1.0e+3, -.5, ., e3, 12e4567]',
      "[1.0, 1, '1e3', '1.0e3', 1000.0, '-.5', '.', 'e3', '12e4567']",
    ],
    ['[12345678901234567890123, 2024-1-2]', "[12345678901234567890123, '2024-1-2']"],
    ['{2: a, 1: b, on: c}', "{2: 'a', 1: 'b', True: 'c'}"],
    ['[!!str 1, !!int "2", !!float 3]', "['1', 2, 3.0]"],
    ['a:\n  b: "one\ntwo"\n  c: [1,\n2]', "{'a': {'b': 'one two', 'c': [1, 2]}}"],
    ['a: "x"#remark\nb: [1]#remark', "{'a': 'x', 'b': [1]}"],
    ['\uFEFF- a: 1\r- b: |\r\n    x\r\n', "[{'a': 1}, {'b': 'x\\n'}]"],
    ['a: |\n  x', "{'a': 'x'}"],
    ['{own: 1, <<: [{a: 1, own: 2}, {a: 2}]}', "{'a': 1, 'own': 1}"],
    ['<<: {a: 1}\n<<: {a: 2}', "{'a': 2}"],
    ['# nothing', 'None'],
  ])('reads %j', (text, expected) => expect(repr(parseYamlData(text))).toBe(expected))

  it('reads dates', () => expect(String(parseYamlData('2024-01-02'))).toBe('2024-01-02'))

  it('reads JSON numbers as JSON does', () => expect(repr(load('{\n\t"a": 1e3\n}'))).toBe("{'a': 1000.0}"))

  it('reads several documents of data', () => expect(parseYamlDocuments('1\n---\nb')).toEqual([1, 'b']))

  it('makes templates only of what the user wrote, and not under !unsafe', () => {
    const [live, ...inert] = load('["{{ a }}", !unsafe "{{ b }}", !unsafe ["{{ c }}"], !unsafe 12]')
    expect(live).toBeInstanceOf(Template)
    expect(inert).toEqual(['{{ b }}', ['{{ c }}'], 12])
    expect(parseYamlData('"{{ a }}"')).toBe('{{ a }}')
  })

  it('knows where keys and the text of values stand', () => {
    const data = load('a: 1\nquoted: "{{ x }}"\nblock: |\n  text\n')
    expect(keyPosition(data, 'quoted')).toMatchObject({ line: 2, column: 1, length: 6 })
    expect(data.get('quoted').at).toMatchObject({ line: 2, column: 10, length: 7 })
    expect(valuePosition(data, 'block')).toMatchObject({ line: 4, column: 3 })
  })

  it('warns of a duplicate key and keeps the last value', () => {
    const warnings = []
    expect(load('a: 1\na: 2', (problem) => warnings.push(problem)).get('a')).toBe(2)
    expect(warnings).toMatchObject([{ severity: 'warning', at: { line: 2 } }])
  })

  it('allows many uses of one anchor', () => {
    expect(load(`- &a [1]\n${'- *a\n'.repeat(500)}`)).toHaveLength(501)
  })
})

describe('YAML that is refused', () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')

  it.each([
    ['a: {{ x }}', /must be in quotes/, 1, 4],
    ['a:\n  - {{ x }}/bin', /must be in quotes/, 2, 5],
    ['a: 1\nb: {{ x | default("a") }} more', /must be in quotes/, 2, 4],
    ['a: !nope 1', /tag that is not known/, 1, 10],
    ['a: *nowhere', /no anchor/, 1, 4],
    ['a: &a [*a]', /no anchor/, 1, 8],
    ['a:\n\tb: 1', /tabs/, 2, 1],
    ['a:\n  - b: 1\n\tc: 2', /tabs/, 3, 1],
    ['```yaml\na: 1\n```', /code fence/, 1, 1],
    ['a: 1\nb:\u00A02\nc: 3', /no-break space/, 2, 3],
    ['a: 1\n---\nb: 2', /second YAML document/, 2, 1],
  ])('points at the mistake in %j', (text, message, line, column) => {
    expect(thrownBy(() => load(text))).toMatchObject({ message: expect.stringMatching(message), at: { line, column } })
  })

  it('names the limit on aliases', () => expect(() => load(`k0: &a0 1\n${doubling}`)).toThrow(/limit of 1,000,000/))

  it.each([300, 20_000])('refuses %i levels of nesting', (depth) => {
    expect(thrownBy(() => load('['.repeat(depth) + ']'.repeat(depth))).message).toMatch(/nested/)
  })

  it('ends in data or a positioned error on any text', () => {
    const pieces = [
      ...'\n\n  :-[]{},"\'#|>?\t\\',
      ': ',
      '- ',
      'a',
      '1',
      '&x ',
      '*x',
      '<<: ',
      '!!omap ',
      '!!set ',
      '!vault ',
      '---',
    ]
    const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
      const error = thrownBy(() => load(parts.join('')))
      return error === undefined || (error instanceof MusterError && error.at.line >= 1)
    })
    fc.assert(property, { seed: 1, numRuns: 1500 })
  })
})
