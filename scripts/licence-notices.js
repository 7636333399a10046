// The libraries in the bundle may be passed on only with their licences.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i

function describe(folder) {
  const { name, version, license, licenses, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file))
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim())
  const licence = license ?? licenses?.map(({ type }) => type).join(', ')
  if (texts.length === 0 && !licence) throw new Error(`${name} states no licence, so it cannot be bundled`)
  const by = author ? ` by ${author.name ?? author}` : ''
  const text = texts.join('\n\n') || `Published${by} under the ${licence} licence, with no licence file of its own.`
  return { title: `${name} ${version}`, text }
}

/** The notices of every package that one of `sources` lies in. Packages with the same text share one copy. */
export function licenceNotices(root, sources) {
  const folders = new Set(sources.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []))
  const titlesByText = new Map()
  for (const { title, text } of [...folders].sort().map((folder) => describe(join(root, folder)))) {
    titlesByText.set(text, [...(titlesByText.get(text) ?? []), title])
  }
  const sections = [...titlesByText].map(([text, titles]) => `${titles.join('\n')}\n\n${text}`)
  return `${['The files in this folder include the following libraries.', ...sections].join(`\n\n${'='.repeat(80)}\n`)}\n`
}
