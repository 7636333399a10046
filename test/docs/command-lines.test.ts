import { Parser } from '@oclif/core'
import { expect, test } from 'vitest'
import { COMMANDS } from '../../commands/index.ts'
import manifest from '../../package.json'
import { respell } from '../../src/cli/respell.ts'
import { splitWords } from '../../src/words/shell-words.ts'
import { PAGES } from './pages.ts'

/** A line to type must be whole. One that a sentence mentions may leave out its arguments. */
const lines = PAGES.flatMap(({ path, blocks, prose }) => [
  ...blocks
    .filter(({ language }) => language === 'sh' || language === '')
    .flatMap(({ language, code }) => code.match(language ? /^.+/gm : /(?<=^\$ ).+/gm) ?? [])
    .map((line) => ({ path, line, whole: true })),
  ...[...prose.matchAll(/`([^`]+)`/g)].map(([, line]) => ({ path, line, whole: false })),
])

const matching = (pattern: RegExp) =>
  lines.flatMap(({ line, ...rest }) => (line.match(pattern) ?? []).map((found) => ({ ...rest, found })))

async function parse(line: string, whole: boolean) {
  const [first, ...rest] = respell(splitWords(line, { comments: true }).slice(1))
  const command = /^(sandbox|vault)$/.test(first) ? COMMANDS[`${first}:${rest.shift()}`] : COMMANDS[first]
  if (!command) throw new Error('there is no such command')
  const optional = Object.entries<object>(command.args ?? {}).map(([name, arg]) => [name, { ...arg, required: false }])
  const args = whole ? command.args : Object.fromEntries(optional)
  return Parser.parse(rest, { flags: command.flags, args, strict: command.strict })
}

test.each(matching(/(?<=^|&& |\$\()muster [a-z](?:'[^']*'|[^|&>)])*/g))('$path: $found', async ({ found, whole }) => {
  await expect(parse(found, whole)).resolves.toBeDefined()
})

test.each(matching(/(?<=\bnpm run )[\w:-]+/g))('$path: npm run $found', ({ found }) => {
  expect(Object.keys(manifest.scripts)).toContain(found)
})

test.each(['muster launch x.yml', 'muster up', 'muster up x.yml --sandpit', 'muster down x.yml y.yml'])(
  'a line such as "%s" would be caught',
  (line) => expect(parse(line, true)).rejects.toThrow(),
)
