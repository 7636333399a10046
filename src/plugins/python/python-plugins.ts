import { basename, dirname, relative } from 'node:path'
import { readBytes } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { shortName } from '../../jinja/index.ts'
import type { Absence, PluginKind } from '../../jinja/runtime/plugins.ts'
import type { Routine } from '../../jinja/runtime/routine.ts'
import { ownName } from '../project-modules.ts'
// The names in Ansible 13 and its common collections.
import ansibleNames from './ansible-plugins.json' with { type: 'json' }
import type { Found, PluginFolders } from './ansible-routines.ts'

/** Starts nothing until it is asked for a plugin. */
export type AnsiblePlugins = (folders: PluginFolders) => (kind: PluginKind, name: string) => Found

const THROUGH_ANSIBLE = 'Add --with-ansible to run it through an installed Ansible'

/** As far as its text shows: the keys of dictionaries, and the arguments of `dict()`, that are given a function. */
function namesIn(kind: PluginKind, file: string): string[] {
  if (kind === 'lookup') return [basename(file, '.py')]
  const text = readBytes(file).toString()
  const keys = text.matchAll(/["'](\w+)["']\s*(?::|\]\s*=)\s*[A-Za-z_]|\b(\w+)\s*=\s*(?:self\.)?\2\b/g)
  return Array.from(keys, ([, key, argument]) => key ?? argument ?? '')
}

/** A project's Python filters, tests and lookups, and under `--with-ansible` all that Ansible has. */
export class PythonPlugins {
  readonly #folders: Record<PluginKind, string[]> = { filter: [], test: [], lookup: [] }
  readonly #files: Record<PluginKind, Map<string, string>> = { filter: new Map(), test: new Map(), lookup: new Map() }
  readonly #found = new Map<string, Found | MusterError>()
  readonly #ask: ReturnType<AnsiblePlugins> | undefined

  constructor(ansible: AnsiblePlugins | undefined) {
    this.#ask = ansible?.(this.#folders)
  }

  add(kind: PluginKind, file: string): void {
    if (!this.#folders[kind].includes(dirname(file))) this.#folders[kind].push(dirname(file))
    for (const name of namesIn(kind, file)) if (!this.#files[kind].has(name)) this.#files[kind].set(name, file)
    for (const [key, found] of this.#found) if (!('routine' in found)) this.#found.delete(key)
  }

  find(kind: PluginKind, name: string, isBuiltIn: boolean): Routine | undefined {
    const file = this.#ask && this.#files[kind].get(ownName(name))
    if (!this.#ask || (isBuiltIn && !file)) return undefined
    const found = this.#lookFor(kind, name, this.#ask)
    return 'routine' in found && (!isBuiltIn || found.file === file) ? found.routine : undefined
  }

  explain(kind: PluginKind, name: string): Absence | undefined {
    const what = `the ${kind} "${name}"`
    const file = this.#files[kind].get(ownName(name))
    const [, collection] = /^(\w+\.\w+)\.[\w.]+$/.exec(shortName(name)) ?? []
    const isAnsibles = collection !== undefined || ansibleNames[kind].split(' ').includes(shortName(name))
    if (this.#ask) return this.#notFound(what, this.#lookFor(kind, name, this.#ask), file !== undefined, isAnsibles)
    if (file) {
      const hint = `${THROUGH_ANSIBLE}, or write it in TypeScript, in a .ts file beside that one.`
      return { message: `${what} is a Python plugin, in ${relative('.', file)}`, hint }
    }
    if (isAnsibles)
      return { message: `${what} is an Ansible plugin that muster does not have`, hint: `${THROUGH_ANSIBLE}.` }
    const [folder] = this.#folders[kind]
    // Only running a file shows all the names that it gives.
    if (folder === undefined || kind === 'lookup') return undefined
    return {
      message: `unknown ${kind} "${name}"`,
      hint: `It may be in ${relative('.', folder)}. ${THROUGH_ANSIBLE}.`,
      isGuess: true,
    }
  }

  #notFound(what: string, found: Found | MusterError, isOwn: boolean, isAnsibles: boolean): Absence | undefined {
    const isGuess = !isOwn && !isAnsibles
    if (found instanceof MusterError) {
      return { message: `cannot look for ${what}: ${found.message}`, hint: found.hint, isGuess }
    }
    const lines = 'troubles' in found ? [...found.troubles] : []
    if (isAnsibles) lines.push('Install the collection that has it, and give its whole name.')
    const message = `the installed Ansible does not find ${what}`
    return lines.length > 0 ? { message, hint: lines.join('\n'), isGuess } : undefined
  }

  #lookFor(kind: PluginKind, name: string, ask: ReturnType<AnsiblePlugins>): Found | MusterError {
    const key = `${kind} ${name}`
    try {
      if (!this.#found.has(key)) this.#found.set(key, ask(kind, name))
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      this.#found.set(key, error)
    }
    return this.#found.get(key) ?? { troubles: [] }
  }
}
