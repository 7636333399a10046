import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../support/cli.ts'

const FENCE = /^```(\w*)\n(.*?)^```$/gms

const pagesUnder = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.md'))
    .map((path) => join(folder, path))

export function readPage(path: string) {
  const text = readFileSync(join(ROOT, path), 'utf8')
  const blocks = [...text.matchAll(FENCE)].map(({ 1: language, 2: code, index }) => ({
    language,
    code,
    place: `${path}:${text.slice(0, index).split('\n').length}`,
  }))
  return { path, blocks, prose: text.replace(FENCE, '') }
}

export const PAGES = ['README.md', 'ARCHITECTURE.md', ...pagesUnder('docs'), ...pagesUnder('templates')].map(readPage)
export type Page = (typeof PAGES)[number]

/** The files of the manual's page on extending, each under the name in its first line. */
export const exampleFiles = () =>
  Object.fromEntries(
    readPage('docs/extending.md')
      .blocks.filter(({ language }) => language === 'ts')
      .map(({ code }) => [/^\/\/ (.*)/.exec(code)[1], code]),
  )
