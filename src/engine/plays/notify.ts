import { MusterError, type Position } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { authored } from '../../core/value.ts'
import { scopeOf } from '../variables/scope.ts'
import { enter } from './frame.ts'
import { label } from './keywords.ts'
import type { Stage } from './stage.ts'
import type { Placed } from './walk.ts'

interface Names {
  readonly own: readonly string[]
  readonly topics: readonly string[]
}

const known = new WeakMap<Placed, Names>()

function namesOf(stage: Stage, handler: Placed): Names {
  const cached = known.get(handler)
  if (cached) return cached
  const { step, frame } = handler
  const scope = scopeOf(stage, enter(frame, step), undefined)
  const name = label(step.name, scope)
  const role = frame.roles.at(-1)
  const own = name === undefined ? [] : [name, ...(role ? [`${role.name} : ${name}`] : [])]
  const names = { own, topics: step.listen.map((topic) => label(authored(topic), scope) ?? topic) }
  known.set(handler, names)
  return names
}

/** Of handlers with one name only one counts: the first in the last list, file or block that has any. */
function handlersFor(stage: Stage, name: string): Placed[] {
  const lists = [...new Set(stage.handlers.map(({ frame }) => frame))].reverse()
  const ranked = lists.flatMap((list) => stage.handlers.filter(({ frame }) => frame === list))
  const named = ranked.find((handler) => namesOf(stage, handler).own.includes(name))
  const listening = ranked.filter((handler) => namesOf(stage, handler).topics.includes(name)).reverse()
  const distinct = new Map(listening.map((handler) => [namesOf(stage, handler).own[0] ?? handler, handler]))
  return [...(named ? [named] : []), ...distinct.values()]
}

export function notify(stage: Stage, host: string, name: string, at: Position): void {
  const handlers = handlersFor(stage, name)
  for (const handler of handlers) stage.notified.set(handler, (stage.notified.get(handler) ?? new Set()).add(host))
  if (handlers.length > 0) return
  const all = stage.handlers.flatMap((handler) => Object.values(namesOf(stage, handler)).flat())
  const message = `no handler is named "${name}" or listens to it`
  const hint = didYouMean(name, all) ?? 'Add it under handlers:, or take it out of notify:.'
  if (stage.run.config.errorOnMissingHandler) throw new MusterError(message, { at, hint })
  stage.run.warn({ severity: 'warning', message, at, hint })
}
