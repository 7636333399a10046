import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/cli.ts'
import { PAGES, type Page, readPage } from './pages.ts'

/** As GitHub makes them. */
const anchorsOf = (path: string) =>
  [...readPage(path).prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

const linksOf = ({ path, prose }: Page) =>
  [...prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([, file, anchor]) => ({
    file: file ? join(dirname(path), file) : path,
    anchor,
  }))

test.each(PAGES)('every link of $path leads to a file, and to a heading in it', (page) => {
  const resolves = ({ file, anchor }) => existsSync(join(ROOT, file)) && (!anchor || anchorsOf(file).includes(anchor))
  expect(linksOf(page).filter((link) => !resolves(link))).toEqual([])
})

test('the README links to every page of the manual', () => {
  const pages = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))
  expect(linksOf(readPage('README.md')).map(({ file }) => file)).toEqual(expect.arrayContaining(pages))
})
