import { EXIT, type ExitCode, MusterError, messageOf } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import type { NextCommand, StackView } from '../../core/stack-events.ts'
import { requireSomeoneToAsk } from '../../stack/consent.ts'
import { expiryAfter } from '../../stack/expiry.ts'
import { regionNames } from '../../stack/find-stack.ts'
import { mayRoll } from '../../stack/roll/consent.ts'
import { closeUp } from '../../stack/run/close-up.ts'
import { quoteWord } from '../../words/shell-words.ts'
import { withInvocation } from '../invocation.ts'
import { openStack, readStack, type StackFlags } from './open-stack.ts'
import { showPlan } from './plan.ts'
import { readRollFlags } from './roll-flags.ts'
import { rollOut } from './roll-out.ts'

interface UpFlags extends StackFlags {
  readonly yes?: boolean | undefined
  readonly ttl?: string | undefined
  readonly 'down-on-failure'?: boolean | undefined
}

const ASKING = ['replace', 'recreate', 'resize', 'prune'] as const

export const up = (file: string, flags: UpFlags) =>
  withInvocation({ ...flags, live: !flags.check }, async (invocation): Promise<ExitCode> => {
    const expiry = flags.ttl === undefined ? undefined : expiryAfter(flags.ttl)
    if (flags.check) return showPlan(file, flags, invocation, true)
    const asking = { ...invocation, yes: flags.yes ?? false }
    readRollFlags(flags)
    for (const flag of ASKING) if (flags[flag]) requireSomeoneToAsk(asking, `--${flag}`)
    const read = await readStack(file, flags, invocation, { mode: 'up' })
    const stack = read.stack.name
    const intent = { mode: 'up', expiry, ask: mayRoll.bind(null, asking, stack) } as const
    const opened = await openStack(read, flags, invocation, intent)
    const { run, outcome, played, isOwnFailure } = await rollOut(opened)
    if (run.sites.length === 0 || (run.refusal && run.steps.length === 0)) return outcome.exit

    const which = [
      flags.stack === undefined ? quoteWord(file) : `--stack ${stack}`,
      // The state folder is what would have told a later command where to look.
      ...regionNames(run.sites.filter(({ state }) => state.troubled)).map((region) => `--region ${region}`),
      ...(flags.sandbox ? ['--sandbox'] : []),
    ].join(' ')
    const { summary, ownsSomething, clean } = await closeUp(run, played, {
      ...invocation,
      askToPrune: flags.prune ? asking : undefined,
      downOnFailure: (flags['down-on-failure'] ?? false) && isOwnFailure,
    }).catch((error) => {
      const hint = `It may have instances running. See them with "muster status ${which}", and remove them with "muster down ${which}".`
      throw new MusterError(`cannot list what the stack ${stack} has now: ${messageOf(error)}`, { hint, cause: error })
    })

    const { emit } = invocation
    const isUp = summary.occasion === 'up'
    emit(summary)
    if (isUp) emit(outcome.timing)
    if (ownsSomething) emit({ type: 'next', commands: nextCommands(summary, which) })
    if (flags.prune && !isUp) emit(warningEvent('Nothing was pruned, because the run did not succeed.'))
    if (!played.succeeded) return outcome.exit
    return isUp && clean ? EXIT.done : EXIT.failed
  })

/** `which` is the words that name this stack in another command. */
function nextCommands({ hosts }: StackView, which: string): NextCommand[] {
  const reachable = hosts.find(({ user, state }) => user !== null && state === 'running')
  const successor = hosts.find(({ succeeds, user }) => succeeds && user !== null)
  return [
    ...(successor ? [{ command: `muster ssh ${which} ${successor.id}`, purpose: 'log in to the successor' }] : []),
    ...(reachable ? [{ command: `muster ssh ${which} ${quoteWord(reachable.name)}`, purpose: 'log in' }] : []),
    { command: `muster status ${which}`, purpose: 'see what is running' },
    { command: `muster down ${which}`, purpose: 'remove it all' },
  ]
}
