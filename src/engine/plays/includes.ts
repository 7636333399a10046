import { TimedOut } from '../../computing/time-limit.ts'
import { MusterError } from '../../core/errors.ts'
import { asBoolean, type Dict, toDict, type Value } from '../../core/value.ts'
import { resolve, UndefinedError } from '../../jinja/index.ts'
import { type Scope, withVariables } from '../../jinja/scope.ts'
import { noSettings } from '../../playbook/generated.ts'
import type { Include, Step } from '../../playbook/model.ts'
import { repr, toText } from '../../python/text.ts'
import { type CallResult, failedCall, outcomeOf, skippedUnless } from '../tasks/call-result.ts'
import { withKeywords } from '../tasks/item.ts'
import { finishItem, itemsOrResult, labelOf, summarise } from '../tasks/loop.ts'
import type { LoopItem } from '../tasks/loop-items.ts'
import { record } from '../tasks/record.ts'
import { type Ending, type Place, reportEnding, settle } from '../tasks/settle.ts'
import { acrossHosts } from '../tasks/task.ts'
import { computeWithin, timeLimitIfKnown } from '../tasks/timeout.ts'
import { scopeOf } from '../variables/scope.ts'
import { enter, type Frame, NO_VARIABLES, overlay, parametersWithin } from './frame.ts'
import { announce } from './heading.ts'
import type { IncludedRole } from './roles.ts'
import type { Stage } from './stage.ts'
import { runSteps } from './steps.ts'

const DEEPEST = 1000

/** What one host includes for one item. Hosts with the same key go through it together. */
interface Inclusion {
  readonly key: string
  readonly what: string
  readonly steps: readonly Step[]
  readonly item: LoopItem | undefined
  readonly label: Value | undefined
}

export async function runInclude(stage: Stage, step: Include, hosts: readonly string[], around: Frame) {
  const frame = { ...enter(around, step), parameters: parametersWithin(around, step.vars) }
  const firstScope = scopeOf(stage, frame, hosts[0])
  const { once, fatal } = acrossHosts(stage, frame, firstScope)
  const workers = once ? hosts.slice(0, 1) : hosts
  const heading = announce(stage, step, frame, workers, firstScope)
  const groups = new Map<string, Inclusion & { hosts: string[] }>()
  const endings: Ending[] = []
  for (const host of workers) {
    const place = { stage, step, frame, heading, host }
    const { call, inclusions } = await inclusionsOf(place)
    record(place, call, [host])
    if (outcomeOf(call.result) !== 'ok') endings.push(reportEnding(place, call))
    else for (const each of inclusions) join(groups, each, host)
  }
  const failed = settle(stage, step, frame, hosts, endings, fatal)
  for (const { what, hosts, label } of groups.values()) {
    for (const host of hosts) stage.run.hosts.count(host, 'ok')
    stage.run.emit({ type: 'included', what, hosts, label })
  }
  for (const group of groups.values()) {
    const inner = frameWithin(step, around, group.item)
    stage.takeIn(group.steps, inner)
    const left = group.hosts.filter((host) => !failed.has(host))
    for (const host of await runSteps(stage, group.steps, left, inner)) failed.add(host)
  }
  return failed
}

/** A host that includes the same thing twice joins the next group of that kind. */
function join(groups: Map<string, Inclusion & { hosts: string[] }>, inclusion: Inclusion, host: string): void {
  let key = inclusion.key
  while (groups.get(key)?.hosts.at(-1) === host) key += '+'
  const group = groups.get(key) ?? { ...inclusion, hosts: [] }
  groups.set(key, group).get(key)?.hosts.push(host)
}

/** The include's own keywords, tags and conditions stop at the include. Only its variables and `apply` pass on. */
function frameWithin(step: Include, around: Frame, item: LoopItem | undefined): Frame {
  const ofItem = item?.variables ?? NO_VARIABLES
  const withItem = { ...around, parameters: overlay(around.parameters, ofItem) }
  const parameters = overlay(parametersWithin(withItem, step.vars), ofItem)
  const frame = { ...around, parameters, includeDepth: around.includeDepth + 1 }
  return step.apply ? enter(frame, step.apply) : frame
}

async function inclusionsOf(place: Place<Include>): Promise<{ call: CallResult; inclusions: Inclusion[] }> {
  const { stage, step, frame, host } = place
  const scope = scopeOf(stage, frame, host)
  const inclusions: Inclusion[] = []
  async function include(scope: Scope, item?: LoopItem): Promise<CallResult> {
    try {
      const limit = timeLimitIfKnown(place, scope)
      const skipped = await computeWithin(limit, () => skippedUnless(frame.when, scope))
      if (skipped) return withKeywords(place, scope, skipped)
      const args = await computeWithin(limit, () => resolve(step.args, scope) as Dict)
      const include_args = new Map([...args].filter(([name]) => name !== 'file'))
      const call = withKeywords(place, scope, {
        result: toDict({ changed: false, include: args.get('file'), include_args }),
      })
      const label = item && step.loop && !call.hidden ? labelOf(place, step.loop, item, scope) : undefined
      inclusions.push({ ...load(place, args, item), item, label })
      return call
    } catch (error) {
      if (error instanceof MusterError) error.at ??= step.targetAt
      const neverRescued = !(error instanceof UndefinedError || error instanceof TimedOut)
      return withKeywords(place, scope, { ...failedCall(stage.run, error, step), neverRescued })
    }
  }
  const { loop } = step
  if (!loop) return { call: await include(scope), inclusions }
  const items = await itemsOrResult(place, loop, scope)
  if (!Array.isArray(items)) return { call: items, inclusions }
  if (items.length === 0) return { call: withKeywords(place, scope, summarise([])), inclusions }
  const calls: CallResult[] = []
  for (const item of items) {
    const itemScope = withVariables(scope, item.variables)
    const call = await include(itemScope, item)
    if (outcomeOf(call.result) !== 'ok') calls.push(finishItem(place, loop, item, itemScope, call))
    else calls.push({ ...call, result: new Map([...call.result, ...item.variables]) })
  }
  return { call: summarise(calls), inclusions }
}

function load({ stage, step, frame }: Place<Include>, args: Dict, item: LoopItem | undefined) {
  if (frame.includeDepth >= DEEPEST) {
    throw new MusterError(`includes are nested deeper than the limit of ${DEEPEST}`, {
      hint: 'A file that includes itself needs a `when` that ends the repeats.',
    })
  }
  const key = repr([args, ...(item?.variables.values() ?? [])])
  const { loader } = stage.run
  if (step.what === 'tasks') {
    const { file, steps } = loader.tasks(toText(args.get('file') ?? ''), step.origin)
    return { key, what: file, steps }
  }
  const role = loader.role(toText(args.get('name') ?? ''), args, step.origin)
  const use: IncludedRole = {
    kind: 'role',
    included: true,
    ...noSettings(step.at),
    role,
    parameters: NO_VARIABLES,
    public: asBoolean(args.get('public')) ?? false,
    allowDuplicates: asBoolean(args.get('allow_duplicates')) ?? true,
    vars: step.vars,
  }
  return { key, what: role.name, steps: [use] }
}
