import { withoutWaits } from '../../computing/waits.ts'
import { MusterError } from '../../core/errors.ts'
import type { Fields, Value } from '../../core/value.ts'
import { variablesOf } from '../../jinja/index.ts'
import { finish } from '../../jinja/runtime/finish.ts'
import type { Scope } from '../../jinja/scope.ts'
import { toWire } from './wire.ts'

/** These hold all variables again, so they too are read key by key. */
const isWholeScope = ([first, ...rest]: readonly Value[]) =>
  (first === 'hostvars' && rest.length < 2) || (first === 'vars' && rest.length === 0)

/** Answers a running plugin's requests for its task's variables. */
export class VariableRequests {
  /** What was handed over, of which the result may be made. */
  readonly given: Value[] = []
  /** Why a variable could not be read. It is the better error, if the plugin then fails. */
  failure: MusterError | undefined
  readonly #scope: Scope

  constructor(scope: Scope) {
    this.#scope = scope
  }

  read(path: readonly Value[]): Fields {
    return this.#answer(() => {
      const found = this.#at(path)
      if (found === undefined) return {}
      if (isWholeScope(path)) return { scope: true }
      const value = finish(found)
      this.given.push(value)
      return { value: toWire(value) }
    })
  }

  list(path: readonly Value[]): Fields {
    return this.#answer(() => {
      const found = this.#at(path)
      return { value: found instanceof Map ? [...found.keys()] : [] }
    })
  }

  #at(path: readonly Value[]): Value | undefined {
    let found: Value | undefined = variablesOf(this.#scope)
    for (const key of path) found = found instanceof Map ? found.get(key) : undefined
    return found
  }

  /** The plugin is under way, so the computation cannot start again. */
  #answer(work: () => Fields): Fields {
    try {
      return withoutWaits(work)
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      this.failure = error
      return { error: error.message }
    }
  }
}
