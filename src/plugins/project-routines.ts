import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import type { PluginKind } from '../jinja/runtime/plugins.ts'
import { shadowing } from './folders.ts'
import type { Importer } from './typescript/importer.ts'
import { type OwnRoutine, ownRoutines } from './typescript/own-routines.ts'
import { placeOfWord } from './typescript/sources.ts'

/** A project's filters, tests and lookups in TypeScript. Their files run when they are added, to give their names. */
export class ProjectRoutines {
  readonly byKind: Readonly<Record<PluginKind, Map<string, OwnRoutine>>> = {
    filter: new Map(),
    test: new Map(),
    lookup: new Map(),
  }
  readonly #importer: Importer

  constructor(importer: Importer) {
    this.#importer = importer
  }

  add(files: readonly string[]): Problem[] {
    const idle: string[] = []
    const problems = files.flatMap((file) => {
      try {
        const found = ownRoutines(file, this.#importer.load(file))
        if (found.length === 0) idle.push(file)
        return found.flatMap((each) => this.#take(each))
      } catch (error) {
        if (!(error instanceof MusterError)) throw error
        return [{ ...problemOf(error), at: error.at ?? { file, line: 1, column: 1 } }]
      }
    })
    return [...problems, ...idle.filter((file) => !this.#importer.isImported(file)).map(exportsNothing)]
  }

  #take(own: OwnRoutine): Problem[] {
    const { kind, name, file } = own
    const earlier = this.byKind[kind].get(name)
    if (earlier) return shadowing(`the ${kind} "${name}"`, earlier.file, placeOfWord(file, name))
    this.byKind[kind].set(name, own)
    return []
  }
}

const exportsNothing = (file: string): Problem => ({
  severity: 'warning',
  message: 'this file exports no filters, tests or lookups',
  at: placeOfWord(file, 'export'),
  hint: 'Write "export const filters = { NAME: (value) => ... }".',
})
