import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { isFolder } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { quoteWord } from '../words/shell-words.ts'

const FETCHES_PACKAGES = ['three-tier']

export const templateNames = (root: string): string[] => readdirSync(join(root, 'templates')).sort()

/** Each template's README opens with a title and then a paragraph that says what it is. */
export function templateList(root: string): string {
  const rows = templateNames(root).map((name) => {
    const [, paragraph = ''] = readFileSync(join(root, 'templates', name, 'README.md'), 'utf8').split('\n\n')
    const [sentence] = paragraph.replaceAll('\n', ' ').split(/(?<=\.) /)
    return `  ${name.padEnd(12)} ${sentence}`
  })
  return ['Start from one of these with "muster init NAME":', ...rows].join('\n')
}

/** Copies a template into a folder. It writes nothing at all if any of its files is there already. */
export function init(root: string, name: string, folder: string): string {
  const names = templateNames(root)
  if (!names.includes(name)) {
    throw new MusterError(`there is no template "${name}"`, {
      hint: didYouMean(name, names) ?? `The templates are: ${names.join(', ')}.`,
    })
  }
  const source = join(root, 'templates', name)
  const paths = readdirSync(source, { recursive: true, encoding: 'utf8' }).sort()
  const files = paths.filter((path) => statSync(join(source, path)).isFile())
  const inTheWay = ['.', ...paths].filter((path) => {
    const target = join(folder, path)
    return existsSync(target) && (files.includes(path) || !isFolder(target))
  })
  // A project's own README is the one clash that is to be expected.
  const clashes = inTheWay.filter((path) => path !== 'README.md')
  if (clashes.length > 0) {
    throw new MusterError(`${clashes.map((path) => join(folder, path)).join(', ')} would be overwritten`, {
      hint: `Name another folder: muster init ${name} FOLDER`,
    })
  }
  cpSync(source, folder, { recursive: true, force: false })
  const entry = quoteWord(join(folder, ['stack.yml', 'site.yml'].find((file) => files.includes(file)) ?? ''))
  return [
    ...files.filter((path) => !inTheWay.includes(path)).map((path) => `created ${join(folder, path)}`),
    '',
    `Rehearse it here:  muster up ${entry} --sandbox${FETCHES_PACKAGES.includes(name) ? ' --internet' : ''}`,
    `See it for AWS:    muster plan ${entry}`,
  ].join('\n')
}
