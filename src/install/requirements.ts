// What a requirements file, a role's dependencies or the command line ask for.

import { resolve } from 'node:path'
import { expandHome } from '../core/disk.ts'
import { entryOf } from '../core/entry-of.ts'
import { MusterError, type Position } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { Float, type Raw, type RawDict } from '../core/value.ts'
import { keyPosition, valuePosition } from '../yaml/positions.ts'
import { sourceLine } from '../yaml/source-lines.ts'
import { writtenText } from '../yaml/variables.ts'

export interface Requirement {
  /** The folder's name for a role. For a collection from elsewhere than Galaxy, it is known only once it is fetched. */
  readonly name: string
  readonly kind: 'galaxy' | 'git' | 'archive' | 'folder'
  /** Galaxy's name for it, a URL or a path. */
  readonly source: string
  readonly version: string | undefined
  /** A Galaxy server's URL, or its name in ansible.cfg. */
  readonly server?: string | undefined
  readonly at: Position | undefined
}

export interface Requirements {
  readonly roles: Requirement[]
  readonly collections: Requirement[]
}

type ReadFile = (path: string) => Raw

export const COLLECTION_NAME = /^\w+\.\w+$/
const GIT = /^git\+|^git@|^(git|ssh):\/\/|\.git\/?(#.*)?$/
const URL_OR_ARCHIVE = /^\w+:\/\/|\.(tar(\.gz)?|tgz)$/

/** A version such as 1.10 is a number to YAML, so it is taken as it was written. */
function textAt(entry: RawDict, key: string): string | undefined {
  const [value = null, at] = [entry.get(key), valuePosition(entry, key)]
  if (value instanceof Map || Array.isArray(value)) throw new MusterError(`${key} must be text`, { at })
  const digits = value instanceof Float && at && /^[\d.]+/.exec(sourceLine(at)?.slice(at.column - 1) ?? '')?.[0]
  return value === null ? undefined : (digits || writtenText(value)).trim() || undefined
}

function refuseOtherKeys(entry: RawDict, known: readonly string[]): void {
  const other = [...entry.keys()].find((key) => !known.includes(writtenText(key)))
  if (other === undefined) return
  const hint = didYouMean(writtenText(other), known) ?? `The keys here are: ${known.join(', ')}.`
  throw new MusterError(`unknown key "${writtenText(other)}"`, { at: keyPosition(entry, other), hint })
}

const localPath = (source: string) => (/^\w+:\/\/|^[\w.-]+@/.test(source) ? source : resolve(expandHome(source)))

/** A dependency's other keys are the role's parameters. */
export function readRole(entry: Raw, at: Position | undefined, isDependency = false): Requirement {
  const dict = entry instanceof Map ? entry : new Map([['src', entry]])
  if (!isDependency) refuseOtherKeys(dict, ['src', 'name', 'role', 'version', 'scm'])
  const key = ['src', 'role', 'name'].find((each) => textAt(dict, each))
  const [written, inlineVersion, inlineName] = (key ? (textAt(dict, key) ?? '') : '')
    .split(',')
    .map((part) => part.trim())
  if (!written) throw new MusterError('this role has neither "src" nor "name"', { at })
  const scm = textAt(dict, 'scm') ?? /^(\w+)\+\w+[:@]/.exec(written)?.[1]
  if (scm !== undefined && scm !== 'git') throw new MusterError(`muster fetches with git, not with ${scm}`, { at })
  const isGit = scm || GIT.test(written) || /^https:\/\/github\.com\/[^/]+\/[^/]+\/?$/.test(written)
  const kind = isGit ? 'git' : URL_OR_ARCHIVE.test(written) ? 'archive' : 'galaxy'
  const last = written.replace(/\/$/, '').split(/[/:]/).at(-1) ?? ''
  const given = key === 'src' ? (textAt(dict, 'name') ?? textAt(dict, 'role')) : undefined
  const name = given ?? (inlineName || (kind === 'galaxy' ? written : last.replace(/\.(git|tar(\.gz)?|tgz)$/, '')))
  const source = kind === 'galaxy' ? written : localPath(written.replace(/^git\+/, ''))
  return { name, kind, source, version: textAt(dict, 'version') ?? (inlineVersion || undefined), at }
}

const TYPES = {
  galaxy: 'galaxy',
  git: 'git',
  url: 'archive',
  file: 'archive',
  dir: 'folder',
  subdirs: 'folder',
} as const

export function readCollection(entry: Raw, at: Position | undefined): Requirement {
  const dict = entry instanceof Map ? entry : new Map([['name', entry]])
  refuseOtherKeys(dict, ['name', 'version', 'source', 'type'])
  const [type, from] = [textAt(dict, 'type'), textAt(dict, 'source')]
  const declared = type === undefined ? undefined : entryOf(TYPES, type)
  if (type !== undefined && !declared)
    throw new MusterError(`type must be one of ${Object.keys(TYPES).join(', ')}`, { at: valuePosition(dict, 'type') })
  const written = (declared && declared !== 'galaxy' && from) || (textAt(dict, 'name') ?? from)
  if (!written) throw new MusterError('this collection has no name', { at })
  const version = textAt(dict, 'version')
  const [, name, range] = /^(\w+\.\w+)(?::?([<>=!*\d].*))?$/.exec(written) ?? []
  const guessed = GIT.test(written)
    ? 'git'
    : URL_OR_ARCHIVE.test(written)
      ? 'archive'
      : written.includes('/')
        ? 'folder'
        : 'galaxy'
  const kind = declared ?? guessed
  if (kind === 'galaxy') {
    if (name) return { name, kind, source: name, version: version ?? range, server: from, at }
    throw new MusterError(`"${written}" is not the name of a collection`, {
      at,
      hint: 'Write one such as community.general.',
    })
  }
  const [place = '', ref] = kind === 'git' ? written.replace(/^git\+/, '').split(',') : [written]
  return { name: place, kind, source: localPath(place), version: version ?? ref, at }
}

export function readRequirements(file: string, read: ReadFile, including: readonly string[] = []): Requirements {
  const start = { file, line: 1, column: 1 }
  if (including.includes(resolve(file))) throw new MusterError('this file includes itself', { at: start })
  const data = read(file) ?? new Map()
  if (!(data instanceof Map) && !Array.isArray(data)) {
    throw new MusterError('this is not a requirements file', {
      at: start,
      hint: 'Give it "roles:" or "collections:", each a list.',
    })
  }
  const top = data instanceof Map ? data : new Map([['roles', data]])
  refuseOtherKeys(top, ['roles', 'collections'])
  function entries(key: string) {
    const list = top.get(key) ?? []
    if (Array.isArray(list)) return list.map((entry, index) => ({ entry, at: valuePosition(list, index) }))
    throw new MusterError(`${key} must be a list`, { at: valuePosition(top, key), hint: 'Start each entry with "- ".' })
  }
  const roles = entries('roles').flatMap(({ entry, at }) => {
    const included = entry instanceof Map && textAt(entry, 'include')
    return included ? readRequirements(included, read, [...including, resolve(file)]).roles : readRole(entry, at)
  })
  return { roles, collections: entries('collections').map(({ entry, at }) => readCollection(entry, at)) }
}
