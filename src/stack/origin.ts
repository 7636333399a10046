import { execFileSync } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { basename, dirname, relative, resolve } from 'node:path'
import { exists } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { shortHash } from '../core/short-hash.ts'
import { type Raw, Sealed, Template, type Variables } from '../core/value.ts'
import { repr } from '../python/text.ts'
import { secrets } from '../secrets/secrets.ts'

export interface Inputs {
  readonly inventories: readonly string[]
  readonly extraVars: Variables
  /** From `-e @FILE`. A vault's values are all secret, so only its name tells it from another. */
  readonly variableFiles: readonly string[]
}

/** Rotating one of these must not make the stack a stranger, and its hash must not be on show in a tag. */
const SECRET_NAME = /passw|passphrase|(^|_)pass$|secret|token|credential|(access|api|private)_?key(_id)?$/i

const digest = (value: unknown) => shortHash(JSON.stringify(value), 12)
const realPath = (path: string) => (exists(path) ? realpathSync(path) : resolve(path))

function git(folder: string, ...args: string[]): string | undefined {
  try {
    return execFileSync('git', args, { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim()
  } catch {
    return undefined
  }
}

/** The same for every clone, by SSH or by HTTPS. */
const repositoryName = (url: string) =>
  url
    .replace(/^[a-z+]+:\/\//, '')
    .replace(/^[^@/]*@/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\/?\.git)?\/*$/, '')

function projectOf(file: string) {
  const folder = dirname(realPath(file))
  const top = git(folder, 'rev-parse', '--show-toplevel') ?? folder
  const repository = repositoryName(git(folder, 'config', '--get', 'remote.origin.url') ?? top)
  return { top, hash: digest([repository, relative(top, realPath(file))]) }
}

/** The half of an origin that says which file of which repository. */
export const fileOrigin = (file: string): string => projectOf(file).hash

export function originOf(file: string, { inventories, extraVars, variableFiles }: Inputs): string {
  const { top, hash } = projectOf(file)
  const nameOf = (path: string) => {
    const inside = exists(path) ? relative(top, realPath(path)) : path
    return inside.startsWith('..') ? `${basename(dirname(resolve(path)))}/${basename(path)}` : inside
  }
  const values = disclosed(new Map(extraVars))
  return `${hash}-${digest([inventories.map(nameOf).sort(), variableFiles.map(nameOf).sort(), values])}`
}

function disclosed(raw: Raw): unknown {
  if (raw instanceof Sealed || (typeof raw === 'string' && secrets().has(raw.trim()))) return null
  if (raw instanceof Template) return raw.text
  if (Array.isArray(raw)) return raw.map(disclosed)
  if (!(raw instanceof Map)) return typeof raw === 'string' ? raw : repr(raw)
  const entries = [...raw].map(([key, value]) => [String(disclosed(key)), disclosed(value)] as const)
  return entries.filter(([key, value]) => value !== null && !SECRET_NAME.test(key)).sort(([a], [b]) => (a < b ? -1 : 1))
}

/** `expected` is a whole origin, or only its first half. */
export function refuseOtherOrigin(stack: string, expected: string, found: string | undefined): void {
  if (found === undefined || found.startsWith(expected)) return
  const sameFile = found.split('-')[0] === expected.split('-')[0]
  const how = sameFile ? 'with other -e values or another inventory' : 'from another repository or path'
  throw new MusterError(`the stack "${stack}" already exists, and was brought up ${how}`, {
    hint: `Name a separate stack with --stack NAME. If you do mean that one, say so with --stack ${stack}.`,
  })
}
