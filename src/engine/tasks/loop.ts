import { isTrouble } from '../../core/events.ts'
import { sleep } from '../../core/sleep.ts'
import { type Dict, type Raw, toDict, type Value } from '../../core/value.ts'
import { holds } from '../../jinja/index.ts'
import { type Scope, withVariables } from '../../jinja/scope.ts'
import type { Loop } from '../../playbook/model.ts'
import { label, numberKeyword, valueKeyword } from '../plays/keywords.ts'
import { afterCall } from './attempt.ts'
import type { TaskSite } from './call.ts'
import { type CallResult, failedCall, outcomeOf, says, skippedUnless } from './call-result.ts'
import { carryOut, plan, withKeywords } from './item.ts'
import { type LoopItem, loopItems } from './loop-items.ts'
import { runTogether } from './loop-together.ts'
import { type Place, reportOf } from './settle.ts'
import { computeWithin, timeLimitIfKnown, unlessTooSlow } from './timeout.ts'

/** A loop's items, or the result that stands in for them if they can't be had. */
export async function itemsOrResult(place: Place, loop: Loop, scope: Scope): Promise<LoopItem[] | CallResult> {
  try {
    return await computeWithin(timeLimitIfKnown(place, scope), () => loopItems(place.step, loop, scope))
  } catch (error) {
    // `when: things is defined` guards a loop over `things`.
    return withKeywords(place, scope, (await guarded(place, scope)) ?? failedCall(place.stage.run, error, place.step))
  }
}

async function guarded(place: Place, scope: Scope): Promise<CallResult | undefined> {
  try {
    return await computeWithin(timeLimitIfKnown(place, scope), () => skippedUnless(place.frame.when, scope))
  } catch {
    return undefined
  }
}

export async function runLoop(site: TaskSite, loop: Loop, scope: Scope): Promise<CallResult> {
  const items = await itemsOrResult(site, loop, scope)
  if (!Array.isArray(items)) return items
  site.items = items
  const calls: CallResult[] = []
  const finish = (item: LoopItem, itemScope: Scope, call: CallResult) => {
    calls.push(finishItem(site, loop, item, itemScope, call))
  }
  if (!(await runTogether(site, loop, scope, items, finish))) await runInTurn(site, loop, scope, items, finish)
  return calls.length > 0 ? summarise(calls) : withKeywords(site, scope, summarise(calls))
}

export type Finish = (item: LoopItem, scope: Scope, call: CallResult) => void

/** Each item sees the last one's result, and the variables that those before it have set. */
async function runInTurn(site: TaskSite, loop: Loop, scope: Scope, items: readonly LoopItem[], finish: Finish) {
  const { signal } = site.stage.run
  const carried = new Map<string, Raw>()
  const carrying = withVariables(scope, carried)
  for (const [index, item] of items.entries()) {
    signal.throwIfAborted()
    if (index > 0 && loop.pause !== undefined) {
      await sleep((numberKeyword('pause', loop.pause, scope) ?? 0) * 1000, signal)
    }
    const itemScope = withVariables(carrying, item.variables)
    const call = await carryOut(site, await plan(site, itemScope, item))
    finish(item, itemScope, call)
    const set = call.factsFor === undefined && !says(call.result, 'failed') ? call.sets?.variables : undefined
    for (const [name, value] of set ?? []) if (!site.stage.run.extraVars.has(name)) carried.set(name, value)
    if (site.step.register) carried.set(site.step.register, call.result)
    if (says(call.result, 'unreachable') && !call.forgiven) return
    const after = afterCall(site, itemScope, call)
    const breaks = () => loop.breakWhen.every((condition) => holds(condition, after))
    if (loop.breakWhen.length > 0 && (await computeWithin(timeLimitIfKnown(site, itemScope), breaks))) return
  }
}

export function labelOf(place: Place, loop: Loop, item: LoopItem, scope: Scope): Value {
  if (loop.label === undefined) return item.value
  const shown = unlessTooSlow(place, scope, () => {
    try {
      return valueKeyword(loop.label, scope) ?? null
    } catch {
      return label(loop.label, scope)
    }
  })
  return shown === undefined ? item.value : shown
}

export function finishItem(place: Place, loop: Loop, item: LoopItem, scope: Scope, call: CallResult): CallResult {
  const withItem = { ...call, result: new Map([...call.result, ...item.variables]) }
  place.stage.run.emit({
    type: 'item-finished',
    ...reportOf(place, withItem),
    label: call.hidden ? '(hidden)' : labelOf(place, loop, item, scope),
    labelled: loop.label !== undefined,
  })
  return withItem
}

/** The result of a whole loop. */
export function summarise(items: readonly CallResult[]): CallResult {
  if (items.length === 0) {
    return { result: toDict({ changed: false, skipped: true, skipped_reason: 'No items in the list', results: [] }) }
  }
  const any = (key: string) => items.some((item) => says(item.result, key))
  const skipped = items.every((item) => outcomeOf(item.result) === 'skipped')
  const troubled = any('failed') || any('unreachable')
  const result: Dict = toDict({
    results: items.map((item) => item.result),
    skipped,
    changed: any('changed'),
    failed: any('failed') || undefined,
    unreachable: any('unreachable') || undefined,
    msg: troubled ? 'One or more items failed' : `All items ${skipped ? 'skipped' : 'completed'}`,
  })
  const forgiven = items.every((item) => item.forgiven || !isTrouble(outcomeOf(item.result)))
  return { result, items, forgiven, hidden: items.some((item) => item.hidden) }
}
