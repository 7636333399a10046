import type { Problem } from '../core/errors.ts'
import type { Difference, Event, TaskHeading } from '../core/events.ts'
import type { SecretKind } from '../core/secrets.ts'
import type { Dict } from '../core/value.ts'
import { inert } from './inert.ts'
import { maskText, maskValue } from './mask.ts'

/** Text that is safe to print. */
export const safe = (text: string): string => inert(maskText(text))

export const scrubProblem = (problem: Problem): Problem => ({
  ...problem,
  message: safe(problem.message),
  hint: problem.hint && safe(problem.hint),
})

export const scrubResult = (result: Dict, upTo?: SecretKind) => maskValue(result, upTo) as Dict

export const scrubHeading = (task: TaskHeading): TaskHeading => ({ ...task, name: safe(task.name) })

export function scrubDifference(difference: Difference): Difference {
  if ('note' in difference) return { note: safe(difference.note) }
  const { path, before, after } = difference
  return { path: path && safe(path), before: maskText(before), after: maskText(after) }
}

/** For events that are plain data, such as a stack's. Names of hosts and resources come from outside too. */
export function scrubPlain<E extends Event>(event: E): E {
  const clean = (key: string, value: unknown) => {
    if (typeof value !== 'string') return value
    return /^(message|reason|hint|text)$/.test(key) ? safe(value) : inert(value)
  }
  return JSON.parse(JSON.stringify(event, clean))
}
