import { allSettled } from '../../core/all-settled.ts'
import { type Scope, withVariables } from '../../jinja/scope.ts'
import type { Module, Observed } from '../../modules/sdk/module.ts'
import type { Loop } from '../../playbook/model.ts'
import type { TaskSite } from './call.ts'
import { type CallResult, says } from './call-result.ts'
import { carryOut, type Planned, plan } from './item.ts'
import type { Finish } from './loop.ts'
import type { LoopItem } from './loop-items.ts'
import { timeLimit } from './timeout.ts'

type Item = Planned & { readonly item: LoopItem }

/** Bounds both the memory that observations hold and the work that one change throws away. */
const MOST_OBSERVATIONS = 64

/**
 * Runs a loop faster than one item after another, where nobody can tell the difference.
 * Returns false, with nothing run, where an item may depend on the one before.
 */
export async function runTogether(
  site: TaskSite,
  loop: Loop,
  scope: Scope,
  items: readonly LoopItem[],
  finish: Finish,
) {
  const { stage, step, frame } = site
  const module = typeof step.action.module === 'string' ? stage.run.registry.findModule(step.action.module) : undefined
  const paced = loop.pause !== undefined || loop.breakWhen.length > 0 || frame.keywords.throttle !== undefined
  if (!module || items.length < 2 || paced || step.async !== undefined) return false
  if (!module.overlap && !(module.observe && !timeLimit(site, scope))) return false
  const planned = await planAll(site, scope, items)
  if (!planned) return false
  await (module.overlap ? overlap(site, planned, finish) : observeTogether(site, module, planned, finish))
  return true
}

/** Gives up as soon as an item reads the task's own `register`. */
async function planAll(site: TaskSite, scope: Scope, items: readonly LoopItem[]): Promise<Item[] | undefined> {
  let readsItself = false
  const watched: Scope = {
    ...scope,
    get(name) {
      readsItself ||= name === site.step.register
      return scope.get(name)
    },
  }
  const planned: Item[] = []
  for (const item of items) {
    planned.push({ ...(await plan(site, withVariables(watched, item.variables), item)), item })
    if (readsItself) return undefined
  }
  return planned
}

function resourceOf({ stage }: TaskSite, { call }: Item): string | symbol | undefined {
  try {
    return call ? call.module.overlap?.(call.args, call.context(stage.run.signal)) : Symbol()
  } catch {
    // Running it will report the same error.
    return Symbol()
  }
}

async function overlap(site: TaskSite, planned: readonly Item[], finish: Finish): Promise<void> {
  const resources = planned.map((each) => resourceOf(site, each))
  const oneByOne = resources.includes(undefined)
  const lastOn = new Map<string | symbol | undefined, Promise<CallResult>>()
  let reported: Promise<unknown> = Promise.resolve()
  const running = planned.flatMap((each, index) => {
    const resource = oneByOne ? undefined : resources[index]
    const call = lastOn.get(resource)?.then(() => carryOut(site, each)) ?? carryOut(site, each)
    lastOn.set(resource, call)
    reported = Promise.all([call, reported]).then(([ended]) => finish(each.item, each.scope, ended))
    return [call, reported]
  })
  await allSettled(running)
}

/** Items may share a file, so what was seen before a change is thrown away. */
async function observeTogether(
  site: TaskSite,
  module: Module,
  planned: readonly Item[],
  finish: Finish,
): Promise<void> {
  const { signal } = site.stage.run
  const look = ({ call }: Item): Promise<Observed> | undefined => {
    const observed = call && module.observe?.(call.args, call.context(signal))
    // A discarded look may fail unheard; one that is used fails its item.
    observed?.catch(() => {})
    return observed
  }
  let width = MOST_OBSERVATIONS
  let ahead: (Promise<Observed> | undefined)[] = []
  for (const [index, each] of planned.entries()) {
    signal.throwIfAborted()
    if (ahead.length === 0) ahead = planned.slice(index, index + width).map(look)
    const call = await carryOut(site, each, ahead.shift())
    finish(each.item, each.scope, call)
    if (says(call.result, 'unreachable') && !call.forgiven) return
    const stale = call.result.has('attempts') || (call.touched && !each.call?.check)
    if (stale) ahead = []
    width = stale ? 1 : Math.min(width * 2, MOST_OBSERVATIONS)
  }
}
