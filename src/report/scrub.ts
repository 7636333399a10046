import type { Position, Problem } from '../core/errors.ts'
import type { Difference, Event, TaskHeading } from '../core/events.ts'
import type { Dict } from '../core/value.ts'
import type { SecretKind } from '../secrets/secrets.ts'
import { inert } from './inert.ts'
import { maskText, maskValue, numbering } from './mask.ts'

/** Text that is safe to print. */
export const safe = (text: string): string => inert(maskText(text))

const maskedHosts = new Map<string, string>()
const numbered = numbering()

/** A host's name without its secrets. Hosts that would look alike are numbered, the same in every output. */
export function maskHost(name: string): string {
  const masked = name === 'localhost' ? name : maskText(name)
  if (masked === name) return name
  const key = `${name}\n${masked}`
  const shown = maskedHosts.get(key) ?? numbered(masked)
  maskedHosts.set(key, shown)
  return shown
}

export const safeHost = (name: string): string => inert(maskHost(name))

export const scrubPosition = (at: Position): Position => ({ ...at, file: maskText(at.file) })

export const scrubProblem = (problem: Problem): Problem => ({
  ...problem,
  message: safe(problem.message),
  at: problem.at && scrubPosition(problem.at),
  hint: problem.hint && safe(problem.hint),
})

export const scrubResult = (result: Dict, upTo?: SecretKind) => maskValue(result, upTo) as Dict

export const scrubHeading = (task: TaskHeading): TaskHeading => ({
  ...task,
  name: safe(task.name),
  at: scrubPosition(task.at),
})

export function scrubDifference(difference: Difference): Difference {
  if ('note' in difference) return { note: safe(difference.note) }
  const { path, before, after } = difference
  return { path: path && safe(path), before: maskText(before), after: maskText(after) }
}

/** Values that muster itself chooses, and by which programs and the printers tell events and rows apart. */
const STRUCTURAL_KEY =
  /^(type|outcome|action|kind|state|occasion|severity|module|expiresAt|launchedAt|createdAt|currency)$/
const AWS_ID = /^[a-z-]+-[\da-f]{8,17}$/

/** For events that are plain data, such as a stack's. Every text is masked, unless it is known to be muster's own. */
export function scrubPlain<E extends Event>(event: E): E {
  const clean = (key: string, value: unknown) => {
    if (typeof value !== 'string') return value
    return STRUCTURAL_KEY.test(key) || (key === 'id' && AWS_ID.test(value)) ? inert(value) : safe(value)
  }
  return JSON.parse(JSON.stringify(event, clean))
}
