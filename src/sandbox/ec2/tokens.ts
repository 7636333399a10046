import { isDeepStrictEqual } from 'node:util'
import { ApiError } from '../api/api-error.ts'
import type { Clock } from './clock.ts'
import { invalidValue } from './errors.ts'

const LIFETIME_SECONDS = 24 * 3600

interface Use {
  readonly request: object
  readonly made: unknown
  readonly goneAt: () => number | undefined
}

/** Client tokens. One lasts until a day after what it made has gone. */
export class Tokens {
  readonly #clock: Clock
  readonly #uses = new Map<string, Use>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** `scope` sets apart the action and, for a launch that names one, the zone. */
  once<T>(
    scope: string,
    request: { readonly ClientToken?: string | undefined },
    make: () => T,
    goneAt: (made: T) => number | undefined = () => undefined,
  ): { made: T; repeated: boolean } {
    const token = request.ClientToken
    if (!token) return { made: make(), repeated: false }
    if (!/^[ -~]{1,64}$/.test(token)) throw invalidValue('A client token is at most 64 ASCII characters')
    const key = `${scope} ${token}`
    const use = this.#uses.get(key)
    if (use && this.#clock.now() < (use.goneAt() ?? Number.POSITIVE_INFINITY) + LIFETIME_SECONDS) {
      if (isDeepStrictEqual(use.request, request)) return { made: use.made as T, repeated: true }
      throw new ApiError('IdempotentParameterMismatch', `The client token '${token}' was used with other arguments`)
    }
    const made = make()
    this.#uses.set(key, { request, made, goneAt: () => goneAt(made) })
    return { made, repeated: false }
  }
}
