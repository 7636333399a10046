import { exists, isFile } from '../core/disk.ts'
import { MusterError, type Problem } from '../core/errors.ts'
import type { Dict, Raw } from '../core/value.ts'
import type { Files } from '../yaml/files.ts'
import { playbooksInCollections } from './collections.ts'
import { attempt, type Context, type LoaderOptions } from './context.ts'
import { firstFile, taskFileCandidates } from './imports.ts'
import { readTaskFile } from './includes.ts'
import type { Origin, Playbook, Role, Step } from './model.ts'
import { PROOFS_OF_AGE } from './old-forms.ts'
import { readPlaybook } from './playbook-file.ts'
import { loadRole, ROLE_PARTS } from './role.ts'

export interface Loader {
  readonly files: Files
  /** By its path or its name in a collection. Reports every problem and goes on. `text` stands in for the file's content, and `data` for that text parsed. */
  playbook(file: string, text?: string, data?: Raw): Playbook
  /** For a dynamic include. It throws a MusterError, which is an `IncludeError` if the file has mistakes. */
  tasks(name: string, origin: Origin): { file: string; steps: Step[] }
  role(name: string, args: Dict, origin: Origin): Role
  /** Whether anything read so far could run only under an old Ansible. */
  isOld(): boolean
}

/** Reads as the first of the errors in what was included. */
export class IncludeError extends MusterError {
  readonly problems: readonly Problem[]

  constructor(first: Problem, ...others: Problem[]) {
    super(first.message, first)
    this.problems = [first, ...others]
  }
}

export function createLoader(options: LoaderOptions): Loader {
  const oldForms = new Set<string>()
  const reported = new Set<string>()
  const included = new WeakMap<Origin, Map<string, unknown>>()

  // A role that two plays use is read twice.
  function reportOnce(problem: Problem): void {
    const key = JSON.stringify(problem)
    if (!reported.has(key)) options.report(problem)
    reported.add(key)
  }

  function contextAt(origin: Origin, report: Context['report']): Context {
    return { ...options, report, origin, oldForms, document: null, chain: [], imports: { count: 0 } }
  }

  function include<T>(origin: Origin, key: string, read: (context: Context) => T): T {
    const cache = included.get(origin) ?? new Map<string, unknown>()
    included.set(origin, cache)
    if (cache.has(key)) return cache.get(key) as T
    const errors: Problem[] = []
    const result = read(
      contextAt(origin, (problem) => (problem.severity === 'error' ? errors.push(problem) : reportOnce(problem))),
    )
    const [first, ...others] = errors
    if (first) throw new IncludeError(first, ...others)
    cache.set(key, result)
    return result
  }

  return {
    files: options.files,
    isOld: () => PROOFS_OF_AGE.some((form) => oldForms.has(form)),
    playbook(name, text, data) {
      const context = contextAt({ file: name, playFolder: '.', inHandlers: false, known: [] }, reportOnce)
      const file = (!exists(name) && playbooksInCollections(name, context).find(isFile)) || name
      const document = () => data ?? (text === undefined ? undefined : options.files.parse(text, file))
      return { file, plays: attempt(context, () => readPlaybook(file, context, { document: document() })) ?? [] }
    },
    tasks: (name, origin) =>
      include(origin, `tasks ${name}`, (context) => {
        const file = firstFile(name, taskFileCandidates(name, context), undefined)
        return { file, steps: readTaskFile(file, context) }
      }),
    role(name, args, origin) {
      const key = JSON.stringify([name, ...[...ROLE_PARTS, 'rolespec_validate'].map((part) => String(args.get(part)))])
      return include(origin, key, (context) => loadRole(name, args, context))
    },
  }
}
