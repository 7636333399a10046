import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { builtInModules } from '../../src/modules/built-in.ts'
import { referencePages } from '../../src/modules/reference.ts'
import { muster, ROOT } from '../support/cli.ts'

// `npm run docs` runs this file with --update, which writes the pages.
test.each([...referencePages(builtInModules)])(
  'docs/%s is as the declarations say (else: npm run docs)',
  async (path, page) => {
    await expect(page).toMatchFileSnapshot(join(ROOT, 'docs', path))
  },
)

test('no page is left over from a family that is gone', () => {
  const pages = readdirSync(join(ROOT, 'docs/modules')).map((name) => `modules/${name}`)
  expect([...referencePages(builtInModules).keys()]).toEqual(expect.arrayContaining(pages))
})

test('docs/stack.schema.json is what `muster schema` prints (else: npm run docs)', async () => {
  const { stdout } = await muster(['schema'])
  await expect(stdout).toMatchFileSnapshot(join(ROOT, 'docs/stack.schema.json'))
})
