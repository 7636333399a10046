import { type Condition, type Raw, Template } from '../../core/value.ts'
import { expressionKind, type Module } from '../../modules/sdk/module.ts'
import type { Include, Loop, Task } from '../../playbook/model.ts'
import type { Files } from '../../yaml/files.ts'
import { templateFileOf } from '../named-files.ts'
import { unlessRefused } from '../unless-refused.ts'
import type { StepContext } from '../walk.ts'
import { SURFACE, type Use, WHOLE } from './variable-reads.ts'

/** The keywords that are worked out for every task that runs. */
const ALWAYS_READ = ['delegate_to', 'check_mode', 'diff', 'run_once', 'throttle', 'timeout'] as const

export const rawUse = (raw: Raw | undefined, sure: boolean): Use[] =>
  raw === undefined ? [] : [{ what: { raw }, demand: WHOLE, sure }]

/** Each condition after the first is evaluated only if those before it let it be. */
const conditionUses = (conditions: readonly Condition[], sure: boolean): Use[] =>
  conditions.flatMap((expression, index) =>
    typeof expression === 'boolean' ? [] : { what: { expression }, demand: SURFACE, sure: sure && index === 0 },
  )

/** A loop's source is evaluated first, but a failure there is forgiven if the task's condition is false. */
export function loopUses(loop: Loop | undefined, sure: boolean): Use[] {
  if (!loop) return []
  if (!loop.bareVariable) return rawUse(loop.source, sure && !loop.lookup?.endsWith('first_found'))
  return [{ what: { expression: { text: loop.bareVariable.expression } }, demand: { ...WHOLE, forgiving: true }, sure }]
}

export interface Certainty {
  /** The step's condition is evaluated. */
  readonly asked: boolean
  /** And nothing but an empty loop keeps it from running. */
  readonly reached: boolean
  /** The step runs, and a failure of it fails the run. */
  readonly runs: boolean
}

export function includeUses({ when, args }: Include, { asked, runs }: Certainty): Use[] {
  return [...conditionUses(when, asked), ...rawUse(args, runs)]
}

export function taskUses(
  task: Task,
  module: Module | undefined,
  around: StepContext,
  files: Files,
  sure: Certainty,
): Use[] {
  const { args, argumentTemplates } = task.action
  const { asked, runs } = sure
  const source = module?.templateParam ? unlessRefused(() => templateFileOf(task, module, around, files)) : undefined
  return [
    ...conditionUses(task.when, asked),
    ...[...args].flatMap(([key, value]) => {
      const kind = module && expressionKind(module, key)
      return kind ? expressionUses(task, value, kind === 'may-be-undefined', runs) : rawUse(value, runs)
    }),
    ...[task.action.module, ...argumentTemplates, source].flatMap((raw) => rawUse(raw, runs)),
    ...ALWAYS_READ.flatMap((name) => rawUse(around.keywords[name], runs)),
    // A module may skip its work, and then these are never asked.
    ...[task.changedWhen, task.failedWhen, task.until].flatMap((conditions) => conditionUses(conditions, false)),
  ]
}

/** A parameter that holds bare expressions. A task that asks for a `verbosity` may never evaluate them. */
function expressionUses({ action }: Task, value: Raw, mayBeUndefined: boolean, runs: boolean): Use[] {
  return [value].flat().flatMap((item, index): Use[] => {
    const sure = runs && index === 0 && !action.args.has('verbosity')
    if (item instanceof Template) return [{ what: { raw: item }, demand: SURFACE, sure }]
    const demand = mayBeUndefined ? { ...WHOLE, forgiving: true } : SURFACE
    return typeof item === 'string' ? [{ what: { expression: { text: item } }, demand, sure }] : []
  })
}
