import { EXIT, type ExitCode } from '../../core/errors.ts'
import { type Event, isTrouble } from '../../core/events.ts'
import { asOnePlaybook } from '../../stack/file/sources.ts'
import { closePlan } from '../../stack/run/close-plan.ts'
import { watchHosts } from '../../stack/run/host-plan.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { openStack, readStack, type StackFlags } from './open-stack.ts'
import { runStack } from './run-stack.ts'

interface PlanFlags extends StackFlags {
  readonly expand?: boolean | undefined
  readonly 'exit-code'?: boolean | undefined
}

const CALLER = '{{ caller_range }}'

export const plan = (file: string, flags: PlanFlags) =>
  withInvocation(flags, async (invocation) => {
    if (!flags.expand) return showPlan(file, flags, invocation, Boolean(flags.verbosity || flags.diff))
    // Printing needs no network, and a saved playbook must not hold today's address.
    const { sources, given } = await readStack(file, flags, invocation, { mode: 'plan', callerIs: CALLER })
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
  flags: PlanFlags,
  invocation: Invocation,
  showsTasks: boolean,
): Promise<ExitCode> {
  const read = await readStack(file, flags, invocation, { mode: 'plan' })
  const hosts = watchHosts()
  function emit(event: Event) {
    hosts.see(event)
    if (showsTasks || needsAttention(event)) invocation.emit(event)
  }
  const intent = { mode: 'plan', ask: async () => true } as const
  const { run, outcome, played } = await runStack(await openStack(read, flags, { ...invocation, emit }, intent))
  if (invocation.signal.aborted || (!played.succeeded && run.steps.length === 0)) return outcome.exit
  const closed = await closePlan(run, played, { ...invocation, prune: flags.prune ?? false, hosts })
  invocation.emit(closed)
  const differs = closed.rows.some(({ action, kind }) => kind !== 'host' && action !== 'keep' && action !== 'use')
  return outcome.exit === EXIT.done && flags['exit-code'] && differs ? EXIT.differs : outcome.exit
}

function needsAttention(event: Event): boolean {
  if (event.type !== 'task-finished' && event.type !== 'item-finished') {
    return event.type === 'problem' || event.type === 'notice'
  }
  const excused = event.type === 'task-finished' && event.excuse !== undefined
  return isTrouble(event.outcome) && !excused
}
