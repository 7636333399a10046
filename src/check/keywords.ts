import type { Problem } from '../core/errors.ts'
import { nearest } from '../core/nearest.ts'
import { asBoolean, asNumber, type Raw, Sealed, Template } from '../core/value.ts'
import { hasLookup, type Library, lookupNames } from '../jinja/index.ts'
import type { Loop, Settings } from '../playbook/model.ts'
import { softened, templateProblems } from './templates.ts'

const BOOLEANS = new Set([
  'any_errors_fatal',
  'become',
  'check_mode',
  'delegate_facts',
  'diff',
  'ignore_errors',
  'ignore_unreachable',
  'no_log',
  'run_once',
  'gather_facts',
  'force_handlers',
])
const NUMBERS = new Set(['port', 'throttle', 'timeout', 'retries', 'delay', 'async', 'poll'])

/** `more` holds keywords that only this kind of entry has. */
export function keywordProblems(
  library: Library,
  settings: Settings,
  more: Record<string, Raw | undefined> = {},
): Problem[] {
  return Object.entries<Raw | undefined>({ ...settings.keywords, ...more }).flatMap(([name, value]): Problem[] => {
    if (value === undefined || value instanceof Sealed) return []
    const wrong = (wanted: string): Problem[] => [
      {
        severity: 'error',
        message: `${name} must be ${wanted}`,
        at: settings.keywordPositions?.get(name) ?? settings.at,
        hint: typeof value === 'string' ? 'To use a variable or a condition, put it in "{{ }}".' : undefined,
      },
    ]
    if (value instanceof Template) return templateProblems(library, value)
    if (BOOLEANS.has(name) && asBoolean(value) === undefined) return wrong('true or false')
    return NUMBERS.has(name) && asNumber(value) === undefined ? wrong('a number') : templateProblems(library, value)
  })
}

/** A loop whose source fails is forgiven if the task's condition is false, so `doubtful` takes that in. */
export function loopProblems(library: Library, loop: Loop | undefined, doubtful: boolean, dynamic: boolean): Problem[] {
  if (!loop) return []
  const { lookup, source, label, lookupAt: at = loop.at } = loop
  const problems = [
    ...softened(templateProblems(library, source), doubtful),
    ...softened(templateProblems(library, label)),
  ]
  if (lookup === undefined || hasLookup(lookup, library)) return problems
  const absence = library.plugins?.explain('lookup', lookup)
  const meant = nearest(lookup, lookupNames(library))
  if (absence && !(absence.isGuess && meant)) {
    const { message, hint } = absence
    return [{ severity: dynamic || doubtful ? 'warning' : 'error', message, at, hint }, ...problems]
  }
  const unknown: Problem = {
    severity: dynamic || (doubtful && !meant) ? 'warning' : 'error',
    message: `unknown task keyword "with_${lookup}"`,
    at,
    hint: meant ? `Did you mean "with_${meant}"?` : `muster has no lookup named ${lookup}.`,
  }
  return [unknown, ...problems]
}
