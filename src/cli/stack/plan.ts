import { EXIT, type ExitCode } from '../../core/errors.ts'
import type { Event } from '../../core/events.ts'
import { isTrouble } from '../../core/events.ts'
import { surveyAfter } from '../../stack/aftermath.ts'
import { asOnePlaybook } from '../../stack/file/sources.ts'
import { watchHosts } from '../../stack/host-plan.ts'
import { findOrphans } from '../../stack/orphans.ts'
import { rowsOf } from '../../stack/plan.ts'
import { orphanRows, orphansInUse } from '../../stack/prune.ts'
import { allHeld } from '../../stack/target.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { readStack, runStack, type StackFlags } from './run-stack.ts'

const CALLER = '{{ caller_range }}'

export const plan = (file: string, flags: StackFlags & { readonly expand?: boolean | undefined }) =>
  withInvocation(flags, async (invocation) => {
    if (!flags.expand) return showPlan(file, flags, invocation, Boolean(flags.verbosity || flags.diff))
    // Printing needs no network, and a saved playbook must not hold today's address.
    const { sources, given } = await readStack(file, flags, invocation, CALLER)
    const text = asOnePlaybook(sources, given).trimEnd()
    const remark =
      given.settings && text.includes(CALLER)
        ? '# "up" looks up caller_range, which is this machine\'s public address as a /32.\n'
        : ''
    invocation.emit({ type: 'notice', message: remark + text })
    return EXIT.done
  })

export async function showPlan(
  file: string,
  flags: StackFlags,
  invocation: Invocation,
  showsTasks: boolean,
): Promise<ExitCode> {
  const read = await readStack(file, flags, invocation)
  const stack = read.stack.name
  const hosts = watchHosts()
  function emit(event: Event) {
    hosts.see(event)
    if (showsTasks || needsAttention(event)) invocation.emit(event)
  }
  const manner = { mode: 'plan', askToReplace: async () => true } as const
  const { session, outcome, gaps, registry } = await runStack(read, flags, { ...invocation, emit }, manner)
  if (invocation.signal.aborted || (outcome.exit !== EXIT.done && session.steps.length === 0)) return outcome.exit

  const sites = await surveyAfter(stack, session, invocation, true)
  const { orphans, doubt } = findOrphans(allHeld(sites), session.steps, outcome.whole, gaps, registry)
  const inUse = flags.prune ? await orphansInUse(stack, orphans, sites, session, 'plan') : undefined
  const rows = [...rowsOf(session.steps), ...orphanRows(orphans, inUse), ...hosts.rows(registry)]
  const unfinished =
    outcome.exit === EXIT.done ? [] : ['The plan is incomplete: a task failed or a host could not be reached.']
  invocation.emit({
    type: 'plan',
    stack,
    rows,
    caveats: [...unfinished, ...session.warnings(), ...hosts.caveats(registry), ...(doubt ? [doubt] : [])],
  })
  return outcome.exit
}

function needsAttention(event: Event): boolean {
  if (event.type !== 'task-finished' && event.type !== 'item-finished') {
    return event.type === 'problem' || event.type === 'notice'
  }
  const excused = event.type === 'task-finished' && event.excuse !== undefined
  return isTrouble(event.outcome) && !excused
}
