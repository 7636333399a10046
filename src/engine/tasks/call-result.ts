import { TimedOut } from '../../computing/time-limit.ts'
import {
  hintForUnexpected,
  Interrupted,
  MusterError,
  messageOf,
  type Problem,
  problemOf,
  TaskFailure,
  Unreachable,
} from '../../core/errors.ts'
import type { Difference, Outcome } from '../../core/events.ts'
import { type Condition, type Dict, type Fields, toDict } from '../../core/value.ts'
import { holds, UndefinedError } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { ModuleResult } from '../../modules/sdk/module.ts'
import { ParameterError } from '../../modules/sdk/read-arguments.ts'
import { truthy } from '../../python/text.ts'
import { outputLines } from '../../secrets/derived-secrets.ts'
import type { Placed } from '../plays/walk.ts'
import type { Run } from '../run-state.ts'
import { whyHostLacks } from '../variables/absent-on-host.ts'
import { failureOf } from './timeout.ts'

/** How one call of a module, or a whole loop of them, ended. */
export interface CallResult {
  /** What `register` stores. */
  readonly result: Dict
  readonly args?: Dict | undefined
  readonly differences?: readonly Difference[] | undefined
  readonly sets?: ModuleResult['sets']
  readonly problem?: Problem | undefined
  readonly delegate?: string | undefined
  /** The host that takes the facts, under `delegate_facts`. */
  readonly factsFor?: string | undefined
  readonly notify?: (() => readonly string[]) | undefined
  /** The module may have altered the host, whatever `changed_when` says. */
  readonly touched?: boolean | undefined
  readonly hidden?: boolean | undefined
  readonly shown?: boolean | undefined
  /** `ignore_errors` or `ignore_unreachable` covers this ending. */
  readonly forgiven?: boolean | undefined
  /** An include that can't be loaded counts as failed in the recap, even where a `rescue` follows. */
  readonly neverRescued?: boolean | undefined
  /** A loop's calls. */
  readonly items?: readonly CallResult[] | undefined
}

export const says = (result: Dict, key: string): boolean => truthy(result.get(key) ?? false)

/** `failed_when` has the last word, even over an `until` that ran out of retries and marked the result as failed. */
function hasFailed(result: Dict): boolean {
  if (!says(result, 'failed') || result.get('failed_when_result') === false) return false
  const items = result.get('results')
  const calls = Array.isArray(items) ? items.filter((item) => item instanceof Map && item.has('ansible_loop_var')) : []
  return calls.length === 0 || calls.some((item) => hasFailed(item as Dict))
}

export function outcomeOf(result: Dict): Outcome {
  if (says(result, 'unreachable')) return 'unreachable'
  if (hasFailed(result)) return 'failed'
  return (['skipped', 'changed'] as const).find((outcome) => says(result, outcome)) ?? 'ok'
}

/** Fills in the keys that every module's result has. */
export function completed(fields: Fields): Dict {
  const result = toDict(fields)
  for (const stream of ['stdout', 'stderr']) {
    const text = result.get(stream)
    if (typeof text === 'string' && !result.has(`${stream}_lines`)) result.set(`${stream}_lines`, outputLines(text))
  }
  if (!result.has('failed')) result.set('failed', (result.get('rc') ?? 0) !== 0)
  if (!result.has('changed')) result.set('changed', false)
  return result
}

export const skippedCall = (fields: Fields): CallResult => ({
  result: toDict({ changed: false, skipped: true, ...fields }),
})

export function skippedUnless(conditions: readonly Condition[], scope: Scope): CallResult | undefined {
  const unmet = conditions.find((condition) => !holds(condition, scope))
  if (unmet === undefined) return undefined
  const false_condition = typeof unmet === 'boolean' ? unmet : unmet.text
  return skippedCall({ skip_reason: 'Conditional result was False', false_condition })
}

/** Turns whatever a step threw into its result. Only an interrupt goes further. */
export function failedCall(run: Run, error: unknown, step: Placed['step']): CallResult {
  if (error instanceof Interrupted) throw error
  run.signal.throwIfAborted()
  if (error instanceof TimedOut) return failedCall(run, failureOf(error), step)
  const msg = messageOf(error)
  const problem = explain(run, error, step)
  if (error instanceof Unreachable) return { result: toDict({ changed: false, msg, unreachable: true }), problem }
  return { result: completed({ msg, ...(error instanceof TaskFailure && error.fields), failed: true }), problem }
}

function explain(run: Run, error: unknown, step: Placed['step']): Problem | undefined {
  const problem = problemOf(error)
  if (!(error instanceof MusterError)) {
    return { ...problem, at: step.at, hint: hintForUnexpected(error, run.options.verbosity) }
  }
  if (error instanceof ParameterError && step.kind === 'task') {
    const at = step.action.argumentPositions.get(error.parameter.replace(/\..*/, '')) ?? step.action.at
    return { ...problem, at: problem.at ?? at }
  }
  const aboutHost = error instanceof UndefinedError && whyHostLacks(run, error)
  if (aboutHost) return { ...problem, hint: aboutHost }
  const source = error instanceof UndefinedError ? run.registered.get(error.root)?.task : undefined
  if (error instanceof UndefinedError && source) {
    const origin = `${error.root} was registered by ${source.loop ? 'a loop' : 'a task'}`
    const placed = `${origin} (line ${source.at.line})`
    const { hint = '' } = problem
    return { ...problem, hint: hint.includes(origin) ? hint.replace(origin, placed) : `${placed}. ${hint}`.trim() }
  }
  // The result already says all there is to say.
  if (!problem.at && !problem.hint && (error instanceof TaskFailure || error instanceof Unreachable)) return undefined
  return { ...problem, at: problem.at ?? (error instanceof Unreachable ? undefined : step.at) }
}
