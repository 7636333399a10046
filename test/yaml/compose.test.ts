import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { stringify } from 'yaml'
import { compose } from '../../src/yaml/compose.ts'
import { loadYaml } from '../../src/yaml/load.ts'
import { keyPosition, positionOf, valuePosition } from '../../src/yaml/positions.ts'
import { Tree } from '../../src/yaml/tree.ts'
import { thrownBy } from '../support/thrown.ts'

function composed(text: string, lexemesInABatch: number) {
  const tree = new Tree(text, 'f.yml')
  const described = (node) => [
    [tree.kind(node), tree.start(node), tree.end(node), tree.tags.get(node), tree.anchors.get(node)],
    ['dictionary', 'list'].includes(tree.kind(node)) ? tree.children(node).map(described) : tree.source(node),
  ]
  const { documents, error } = compose(tree, lexemesInABatch)
  return error ? [error.message, error.pos] : documents.map(({ contents }) => described(contents))
}

describe('YAML that is composed in batches', () => {
  const styles = fc.record({ collectionStyle: fc.constantFrom('any', 'flow'), lineWidth: fc.constantFrom(20, 80) })
  const scalar = fc.constantFrom(null, 1, '', 'word', 'two\nlines\n', 'a: b', "it's", 'many words '.repeat(5))
  const nested = (item) =>
    fc.oneof(scalar, fc.array(item, { maxLength: 7 }), fc.dictionary(fc.string({ maxLength: 2 }), item, { maxKeys: 7 }))
  const written = fc.tuple(fc.array(nested(nested(scalar))), styles).map(([data, style]) => stringify(data, style))
  const slips = [...' \n\t,:[]{}"', ' # note\n', '\n# note\n', '&a ', '*a', '!unsafe ', '? ', '- ', '\n---\n']

  it('gives the nodes, or the error, that it gives in one piece', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...slips)), { maxLength: 2 })
    const property = fc.property(written, edits, fc.constantFrom(1, 7), (clean, made, size) => {
      let text = clean
      for (const [at, slip] of made) text = text.slice(0, at % text.length) + slip + text.slice(at % text.length)
      expect(composed(text, size)).toEqual(composed(text, Number.POSITIVE_INFINITY))
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })
})

describe('a long file', () => {
  const users = Array.from({ length: 500 }, (_, n) => `  u${n}:\n    <<: *usual\n    home: "{{ base }}/${n}"\n`).join(
    '',
  )
  const text = `usual: &usual {shell: sh}\nusers:\n${users}`
  const load = (text: string, warn?) => loadYaml(text, { file: 'f.yml', warn })

  it('knows where each part stands', () => {
    const data = load(text).get('users')
    expect(keyPosition(data, 'u250')).toMatchObject({ line: 753, column: 3 })
    expect(positionOf(data.get('u250'))).toMatchObject({ line: 754, column: 5 })
    expect(data.get('u250').get('home').at).toMatchObject({ line: 755, column: 12 })
    expect(valuePosition(data.get('u250'), 'shell')).toMatchObject({ line: 1, column: 23 })
  })

  it('warns of a key that comes again far below', () => {
    const warnings = []
    load(`${text}  u1: 1\n`, (problem) => warnings.push(problem))
    expect(warnings).toMatchObject([{ at: { line: 1503 }, hint: expect.stringContaining('line 6.') }])
  })

  it('points at a mistake in its middle', () => {
    expect(thrownBy(() => load(text.replace('u250:', 'u250: a: b'))).at).toMatchObject({ line: 753 })
  })

  it('keeps !unsafe and declared tags to its end', () => {
    const unsafe = load(text.replace('users:', 'users: !unsafe'))
    expect(unsafe.get('users').get('u499').get('home')).toBe('{{ base }}/499')
    const tagged = load(`%TAG !y! tag:yaml.org,2002:\n---\n${'- !y!str 1\n'.repeat(500)}`)
    expect(tagged).toEqual(Array(500).fill('1'))
  })
})
