import { dirname, join, relative } from 'node:path'
import { expandPath } from '../config/config-file.ts'
import { isFile } from '../core/disk.ts'
import { MusterError, type Position } from '../core/errors.ts'
import { type Raw, Template } from '../core/value.ts'
import { resolve, UndefinedError } from '../jinja/index.ts'
import type { Scope } from '../jinja/scope.ts'
import { scopeWithoutHosts } from '../jinja/scope.ts'
import { toText } from '../python/text.ts'
import { writtenText } from '../yaml/variables.ts'
import type { Context } from './context.ts'
import type { Field } from './entry.ts'

const IMPORT_DEPTH_LIMIT = 100
const IMPORT_COUNT_LIMIT = 10_000

/** Goes into a file or role that is imported at `at`. */
export function descend(context: Context, identity: string, at: Position | undefined): Context {
  const { chain, imports } = context
  if (chain.includes(identity)) {
    const circle = [...chain.slice(chain.indexOf(identity)), identity].map((path) => relative('.', path))
    const hint = 'To repeat on purpose, use include_tasks or include_role with a condition.'
    throw new MusterError(`these import each other without end: ${circle.join(' > ')}`, { at, hint })
  }
  if (chain.length > IMPORT_DEPTH_LIMIT) {
    throw new MusterError(`imports are nested deeper than the limit of ${IMPORT_DEPTH_LIMIT}`, { at })
  }
  if (++imports.count > IMPORT_COUNT_LIMIT) {
    throw new MusterError(`there are more imports than the limit of ${IMPORT_COUNT_LIMIT.toLocaleString('en')}`, { at })
  }
  return { ...context, chain: [...chain, identity] }
}

/** A file's data as a field called `name`, and the context in which to read it. */
export function openFile(file: string, name: string, context: Context, document = context.files.data(file)) {
  const at = { file, line: 1, column: 1 }
  const field: Field = { name, value: document, at, keyAt: at }
  return { field, inside: { ...context, document, origin: { ...context.origin, file } } }
}

/**
 * An import in an imported or included file looks beside that file first. Any other import or include in a role
 * looks first in the role's own folder of tasks.
 */
export function taskFileCandidates(name: string, { origin, chain }: Context): string[] {
  const { file, roleFolder, playFolder, inHandlers } = origin
  const parts = inHandlers ? ['handlers', 'tasks'] : ['tasks']
  const inRole = roleFolder ? parts.map((part) => join(roleFolder, part)) : []
  const near = chain.at(-1) === file ? [dirname(file), ...inRole] : [...inRole, dirname(file)]
  const far = [join(dirname(file), 'tasks'), roleFolder ?? playFolder, playFolder, join(playFolder, 'tasks')]
  return [...new Set([...near, ...far].map((folder) => expandPath(name, folder, process.env)))]
}

export function firstFile(name: string, candidates: readonly string[], at: Position | undefined): string {
  const found = candidates.find(isFile)
  if (found) return found
  throw new MusterError(`cannot find the file ${name}`, { at, hint: `Looked for: ${candidates.join(', ')}.` })
}

/** The name of something that is imported before the run, when no host's variables are known. */
export function staticName(raw: Raw, context: Context): string {
  if (!(raw instanceof Template)) return writtenText(raw)
  try {
    return toText(resolve(raw, staticScope(context)))
  } catch (error) {
    if (!(error instanceof UndefinedError)) throw error
    throw new MusterError(`${error.message} when imports are read`, {
      at: error.at ?? raw.at,
      hint: 'An import sees only vars, vars_files, role variables and -e. For others, use include_tasks or include_role.',
    })
  }
}

function staticScope({ origin, files, extraVars, library, report }: Context): Scope {
  const { playFolder, roleFolder, known } = origin
  const variables = new Map<string, Raw>([...known.flatMap((layer) => [...layer()]), ...(extraVars ?? [])])
  variables.set('playbook_dir', playFolder)
  if (roleFolder) variables.set('role_path', roleFolder)
  return scopeWithoutHosts(variables, {
    library,
    baseFolder: playFolder,
    searchPath: () => (roleFolder ? [roleFolder, playFolder] : [playFolder]),
    readFile: files.bytes,
    readOnly: true,
    warn: report,
  })
}
