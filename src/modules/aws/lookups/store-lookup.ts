// What the lookups of AWS's secret stores share: their options, one fetch a run, and what to do about a missing value.

import type { Cloud } from '../../../aws/cloud.ts'
import type { Actions } from '../../../aws/runtime/actions.ts'
import { isDenial } from '../../../aws/runtime/errors.ts'
import type { Service } from '../../../aws/runtime/service.ts'
import type { Api } from '../../../aws/runtime/session.ts'
import { awaitAnswer } from '../../../computing/waits.ts'
import { unlessAborted } from '../../../core/abort.ts'
import { entryOf } from '../../../core/entry-of.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Value } from '../../../core/value.ts'
import type { Lookup } from '../../../jinja/lookups/lookup.ts'
import { finish } from '../../../jinja/runtime/finish.ts'
import type { Call } from '../../../jinja/runtime/routine.ts'
import { toText } from '../../../python/text.ts'
import { keepVaultValue } from '../../../secrets/secrets.ts'
import { parseData } from '../../sdk/dict-text.ts'
import type { RunSurroundings } from '../../sdk/module.ts'
import type { Arguments, Params } from '../../sdk/params.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { readArguments } from '../../sdk/read-arguments.ts'
import { accessOf, accessParams } from '../aws-module.ts'

export const reaction = () => oneOf('error', 'skip', 'warn').default('error')

const sharedOptions = {
  ...accessParams,
  profile: text().aliases('aws_profile', 'boto_profile'),
  on_missing: reaction(),
  on_denied: reaction(),
}

/** Why there is no value. The option `on_CAUSE` says what follows. */
export class Absence extends MusterError {
  readonly option: string

  constructor(cause: 'missing' | 'denied' | 'deleted', message: string, hint?: string) {
    super(message, { hint })
    this.option = `on_${cause}`
  }
}

export interface Store<A extends Actions> {
  /** What `read` gives, which is asked once a run for each key. Failures are not kept, so that `until` can wait for a value. */
  fetch<T>(key: readonly unknown[], read: (api: Api<A>) => Promise<T>): T
  /** Gives nothing where the options forgive an `Absence`. A rehearsal goes on with `standIn`. */
  unlessAbsent<T>(get: () => T, standIn?: T): T | undefined
}

interface Fetch {
  readonly ended: Promise<unknown>
  known?: { readonly value: unknown }
}

const fetchesOf = new WeakMap<Cloud, Map<string, Fetch>>()

export const STAND_IN = 'sandbox-stand-in'

export function storeLookup<A extends Actions, P extends Params>(
  service: Service<A>,
  params: P,
  look: (terms: string[], options: Arguments<P>, store: Store<A>) => Value[],
): Lookup {
  return (terms, call) => {
    const given = new Map([...call.kwargs].map(([name, value]) => [name, finish(value)]))
    const options = readArguments<Params>({ ...params, ...sharedOptions }, given, call.name)
    const names = terms.flatMap((term) => finish(term)).map(toText)
    if (names.some((name) => name.trim() === ''))
      throw new MusterError(`the ${call.name} lookup was given an empty name`)
    return look(names, options as Arguments<P>, storeFor(service, options as Arguments<typeof sharedOptions>, call))
  }
}

function storeFor<A extends Actions>(
  service: Service<A>,
  options: Arguments<typeof sharedOptions>,
  call: Call,
): Store<A> {
  const cannotWait = () =>
    new MusterError(`the ${call.name} lookup cannot be used here`, {
      hint: 'Read the value with set_fact in an earlier task, and use that variable.',
    })
  const { cloud } = call.site.scope.surroundings as Partial<RunSurroundings>
  if (!cloud) throw cannotWait()
  const access = { ...accessOf(options, new Map()), region: options.region || cloud.ownership?.fileRegion }
  const fetches = fetchesOf.get(cloud) ?? new Map<string, Fetch>()
  fetchesOf.set(cloud, fetches)

  function start<T>(id: string, read: (api: Api<A>) => Promise<T>): Fetch {
    const fetch: Fetch = {
      ended: (cloud as Cloud)
        .consult(service, access)
        .then(read)
        .then(
          (value) => {
            fetch.known = { value }
            return value
          },
          (error) => {
            fetches.delete(id)
            throw isDenial(error) ? new Absence('denied', error.message, error.hint) : error
          },
        ),
    }
    fetches.set(id, fetch)
    return fetch
  }

  return {
    fetch<T>(key: readonly unknown[], read: (api: Api<A>) => Promise<T>) {
      const id = JSON.stringify([service.prefix, access, key])
      const known = fetches.get(id)?.known
      if (known) return known.value as T
      const question = (signal: AbortSignal | undefined) =>
        unlessAborted((fetches.get(id) ?? start(id, read)).ended, signal)
      return awaitAnswer(id, question, cannotWait) as T
    },

    unlessAbsent(get, standIn) {
      try {
        return get()
      } catch (error) {
        if (!(error instanceof Absence)) throw error
        const reaction = entryOf<unknown>(options, error.option)
        if (reaction === 'error' && cloud.sandboxed && standIn !== undefined) {
          call.site.warn(error.message, "The sandbox has none of your account's secrets, so a stand-in is used.")
          return standIn
        }
        if (reaction === 'error') throw new MusterError(error.message, { hint: error.hint })
        if (reaction === 'warn') call.site.warn(error.message, error.hint)
        return undefined
      }
    },
  }
}

/** A secret in JSON is masked value by value too, as a vault file is. */
export function asSecret(text: string): string {
  keepVaultValue(text)
  if (/^\s*[[{]/.test(text)) keepVaultValue(parseData(text) ?? null)
  return text
}
