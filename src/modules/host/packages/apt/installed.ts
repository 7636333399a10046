import { sh } from '../../../../connection/script.ts'
import { wildcard } from '../../../../python/fnmatch.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { rowsOf } from '../../shared/program-output.ts'

export interface DebianPackage {
  readonly name: string
  readonly architecture: string
  readonly version: string
  /** `remains` is a package that was removed but not purged. */
  readonly state: 'installed' | 'broken' | 'remains'
  readonly section: string
  readonly origin: string
}

const COLUMNS = ['db:Status-Status', 'Package', 'Architecture', 'Version', 'Section', 'Origin']

export const LIST_DEBIAN_PACKAGES = sh`dpkg-query -W -f ${`${COLUMNS.map((name) => `\${${name}}`).join('\\t')}\\n`}`

export function parseDebianPackages(text: string): DebianPackage[] {
  return rowsOf(text).flatMap((row) => {
    const [status = '', name = '', architecture = '', version = '', section = '', origin = ''] = row.split('\t')
    if (status === 'not-installed') return []
    const state = /^(installed|triggers)/.test(status) ? 'installed' : status === 'config-files' ? 'remains' : 'broken'
    return { name, architecture, version, state, section, origin }
  })
}

/** A package as a task names it. */
export interface Request {
  readonly name: string
  readonly architecture?: string | undefined
  readonly version?: string | undefined
  readonly atLeast?: string | undefined
  /** As apt-get takes it. */
  readonly word: string
}

// To apt-get, a dash at the end of a name would mean "remove it".
const REQUEST = /^([\w*?[][\w+.*?[\]!-]*(?<!-))(?::([\w-]+))?(?:(>?=|\/)([\w.+~:*?-]+(?<!-)))?$/

export function parseRequest(text: string): Request {
  const [, name, architecture, operator, operand] = REQUEST.exec(text) ?? []
  if (name === undefined) {
    const hint = 'Write NAME, NAME=VERSION or NAME>=VERSION, and give several packages as a list.'
    throw new ParameterError('name', `invalid package spec: ${text}`, hint)
  }
  if (operator === '>=') return { name, architecture, atLeast: operand, word: text.replace(/>=.*/, '') }
  return { name, architecture, version: operator === '=' ? operand : undefined, word: text }
}

export function matching({ name, architecture, version }: Request, packages: readonly DebianPackage[]) {
  const [names, versions] = [wildcard(name), wildcard(version ?? '*')]
  return packages.filter(
    (each) =>
      names.test(each.name) &&
      versions.test(each.version) &&
      [architecture, 'all'].includes(architecture && each.architecture),
  )
}
