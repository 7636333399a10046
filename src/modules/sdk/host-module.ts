import { interruptibly } from '../../computing/heed.ts'
import { Script } from '../../connection/script.ts'
import { TaskFailure } from '../../core/errors.ts'
import type { Difference } from '../../core/events.ts'
import type { Dict, Fields } from '../../core/value.ts'
import { looksStartedBy } from './foresee.ts'
import { type Host, hostOf, observedHost } from './host.ts'
import type { Looks, Writes } from './looks.ts'
import type { About, Module, ModuleResult, Observed, TaskContext } from './module.ts'
import type { Arguments, Params } from './params.ts'
import { readArguments } from './read-arguments.ts'
import { turnsByMachine } from './turns.ts'

/** A script, or a step with more to it. What a step returns is added to the result. */
export type Change = Script | ((host: Host) => Promise<Fields | undefined>)

export interface Decision {
  /** Applied in order, except in check mode. The task has changed if there are any, unless `changed` is returned. */
  readonly changes: readonly Change[]
  readonly fields?: Fields
  readonly differences?: readonly Difference[]
}

interface Deciding<P extends Params, Found> extends About<P> {
  /** Reads the host's state in one round trip, and changes nothing. */
  observe(host: Host, args: Arguments<P>): Promise<Found>
  /** Pure: from what is wanted and what was found, to what must change. */
  decide(args: Arguments<P>, found: Found): Decision | readonly Change[]
  /**
   * Lets the host be looked at ahead. It starts the looks that `observe` will, from as few arguments as it can, and does
   * nothing else. `'observe'` says that `observe` itself will do.
   */
  readonly reads?: 'observe' | ((host: Host, args: Arguments<P>) => unknown)
  /** What the changes can alter. Without an answer, all looks are dropped, and none is sent until they have ended. */
  writes?(args: Arguments<P>, found: Found): Writes | undefined
}

/** For a module that learns only by doing what must change, as `command` and `apt` do. */
interface Acting<P extends Params, Found> extends About<P> {
  observe?(host: Host, args: Arguments<P>): Promise<Found>
  /** Does the work, and heeds check mode itself. */
  act(host: Host, args: Arguments<P>, found: Found): Promise<ModuleResult>
  /** As in `Module`. */
  overlap?(host: Host, args: Arguments<P>): string | undefined
}

export async function applyChange(host: Host, change: Change): Promise<Fields | undefined> {
  if (!(change instanceof Script)) return change(host)
  await host.output(change, { foreign: true })
  return undefined
}

/** Applies changes in order, and gives all that they returned. */
export async function applyChanges(host: Host, changes: readonly Change[]): Promise<Fields> {
  const returned = {}
  for (const change of changes) Object.assign(returned, await applyChange(host, change))
  return returned
}

/** Check mode, `--diff` and `changed` are written once, here. */
export async function applyDecision(host: Host, { changes, fields, differences }: Decision): Promise<ModuleResult> {
  const withWhatIsKnown = (error: unknown) => {
    if (!(error instanceof TaskFailure)) throw error
    const { changed: _changed, msg: _msg, ...known } = fields ?? {}
    throw new TaskFailure(error.message, { ...known, ...error.fields }, error)
  }
  const returned = host.check ? {} : await applyChanges(host, changes).catch(withWhatIsKnown)
  return { fields: { changed: changes.length > 0, ...fields, ...returned }, differences }
}

async function withNextLooks<Result>(looks: Looks, sent: Promise<Result>): Promise<Result> {
  await Promise.allSettled([sent, looks.sendNext()])
  return sent
}

/** The next calls' looks travel behind the last change. Should that send more later, they are dropped again. */
async function applyBeforeLooks(task: TaskContext, looks: Looks, decision: Decision, declared: Writes | undefined) {
  const writes = declared ?? 'anything'
  const host = hostOf(task, {
    run(script, options) {
      looks.forget(writes)
      return task.shell.run(script, options)
    },
  })
  const isLast = (index: number) => declared !== undefined && index === decision.changes.length - 1
  const changes = decision.changes.map((change, index) =>
    isLast(index) ? () => withNextLooks(looks, applyChange(host, change)) : change,
  )
  looks.forget(writes)
  return applyDecision(host, { ...decision, changes }).finally(() => looks.announce(writes))
}

/** Every module that works on a host. It either decides what must change, which is then applied for it, or acts. */
export function hostModule<P extends Params, Found>(
  definition: Deciding<P, Found>,
): Module & Pick<Deciding<P, Found>, 'decide'>
export function hostModule<P extends Params, Found = undefined>(definition: Acting<P, Found>): Module
export function hostModule<P extends Params, Found>(definition: Deciding<P, Found> | Acting<P, Found>): Module {
  const observe = 'decide' in definition ? observeAndDecide(definition) : observeAndAct(definition)
  const overlap = 'overlap' in definition ? definition.overlap : undefined
  const reads = 'decide' in definition && (definition.reads === 'observe' ? definition.observe : definition.reads)
  return {
    needsHost: 'shell',
    ...definition,
    observe: definition.observe && observe,
    foresee: reads ? (call) => looksStartedBy(definition.params, reads, call) : undefined,
    overlap: overlap && ((given, task) => overlap(hostOf(task), readArguments(definition.params, given))),
    run: async (given, task) => (await observe(given, task))(),
  }
}

function observeAndAct<P extends Params, Found>({ params, observe, act, leadsLooks }: Acting<P, Found>) {
  return async (given: Dict, task: TaskContext): Promise<Observed> => {
    const [args, host] = [readArguments(params, given), hostOf(task)]
    const found = (observe && (await observe(host, args))) as Found
    const looks = leadsLooks ? task.looks : undefined
    if (!looks) return () => act(host, args, found)
    return () => {
      looks.forget('anything')
      return withNextLooks(looks, act(host, args, found)).finally(() => looks.announce('anything'))
    }
  }
}

function observeAndDecide<P extends Params, Found>({ params, observe, decide, writes }: Deciding<P, Found>) {
  const turnsOf = turnsByMachine()
  async function decisionOn(args: Arguments<P>, found: Found): Promise<Decision> {
    const decision = await interruptibly(() => decide(args, found))
    return 'changes' in decision ? decision : { changes: decision }
  }
  return async (given: Dict, task: TaskContext): Promise<Observed> => {
    const args = readArguments(params, given)
    const [host, turns, looks] = [hostOf(task), turnsOf(task), task.looks]
    const takenBefore = turns?.taken
    const found = await observe(looks ? observedHost(task, looks) : host, args)
    return async () => {
      const decision = await decisionOn(args, found)
      if (task.check || decision.changes.length === 0) return applyDecision(host, decision)
      if (looks) return applyBeforeLooks(task, looks, decision, writes?.(args, found))
      if (!turns) return applyDecision(host, decision)
      const current = async () => (turns.taken === takenBefore ? decision : decisionOn(args, await observe(host, args)))
      return turns.take(async () => applyDecision(host, await current()), task.signal)
    }
  }
}
