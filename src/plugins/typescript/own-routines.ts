import { noteEffect } from '../../computing/guess.ts'
import { awaitAnswer, noteUnrepeatable } from '../../computing/waits.ts'
import { unlessAborted } from '../../core/abort.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { finish } from '../../jinja/runtime/finish.ts'
import type { PluginKind } from '../../jinja/runtime/plugins.ts'
import type { Call, Routine } from '../../jinja/runtime/routine.ts'
import { repr } from '../../python/text.ts'
import { isRecord } from './declaration.ts'
import type { Exports } from './importer.ts'
import { awaitOwn, runOwn } from './own-code.ts'
import { placeOfWord } from './sources.ts'
import { fromJavaScript, kindOf, toJavaScript } from './values.ts'

export interface OwnRoutine {
  readonly kind: PluginKind
  readonly name: string
  readonly file: string
  readonly routine: Routine
}

/** Named arguments come as one object, after the others. A lookup always gets it. */
function argumentsOf(kind: PluginKind, input: Value, { args, kwargs }: Call): Value[] {
  const named = kwargs.size > 0 || kind === 'lookup' ? [new Map<Value, Value>(kwargs)] : []
  return [input, ...args, ...named].map(finish)
}

function resultOf(kind: PluginKind, returned: unknown): Value {
  if (kind === 'test') return Boolean(returned)
  if (kind === 'filter' || Array.isArray(returned)) return fromJavaScript(returned)
  throw new MusterError(`a lookup must return a list, not ${kindOf(returned)}`, { hint: 'Put one value in [ ].' })
}

function adapted(kind: PluginKind, name: string, file: string, body: (...args: unknown[]) => unknown): Routine {
  const whereabouts = () => placeOfWord(file, name)
  const cannotWait = () =>
    new MusterError(`the ${kind} "${name}" is async, and cannot be waited for here`, {
      hint: 'Store its result with set_fact first.',
    })
  let isAsync = body.constructor.name === 'AsyncFunction'

  return (input, call) => {
    const given = argumentsOf(kind, input, call)
    const start = () => body(...given.map(toJavaScript))
    let started: Promise<unknown> | undefined
    noteEffect()
    noteUnrepeatable()
    if (!isAsync) {
      const result = runOwn(() => {
        const returned = start()
        return returned instanceof Promise ? returned : resultOf(kind, returned)
      }, whereabouts)
      if (!(result instanceof Promise)) return result
      isAsync = true
      started = result
      started.catch(() => {})
    }
    const question = async (signal: AbortSignal | undefined) => {
      const returned = await unlessAborted(
        awaitOwn(() => started ?? start(), whereabouts),
        signal,
      )
      return runOwn(() => resultOf(kind, returned), whereabouts)
    }
    return awaitAnswer(repr([kind, name, ...given]), question, cannotWait)
  }
}

/** What a file exports as `filters`, `tests` and `lookups`. */
export function ownRoutines(file: string, exported: Exports): OwnRoutine[] {
  return (['filter', 'test', 'lookup'] as const).flatMap((kind) => {
    const table = exported[`${kind}s`] ?? {}
    if (!isRecord(table)) {
      throw new MusterError(`${kind}s must be an object, not ${kindOf(table)}`, {
        at: placeOfWord(file, `${kind}s`),
        hint: `Write "export const ${kind}s = { NAME: (value) => ... }".`,
      })
    }
    return Object.entries(table).map(([name, body]) => {
      if (typeof body === 'function') return { kind, name, file, routine: adapted(kind, name, file, body.bind(table)) }
      throw new MusterError(`the ${kind} "${name}" must be a function, not ${kindOf(body)}`, {
        at: placeOfWord(file, name),
      })
    })
  })
}
