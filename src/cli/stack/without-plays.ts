import { EXIT } from '../../core/errors.ts'
import { down as takeDown } from '../../stack/down.ts'
import type { StackChoice } from '../../stack/find-stack.ts'
import { reap as reapExpired } from '../../stack/reap.ts'
import { showAllStacks, showStack } from '../../stack/status.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import type { OutputFlags } from '../options.ts'

interface Flags extends OutputFlags, StackChoice {
  readonly sandbox?: boolean | undefined
  readonly yes?: boolean | undefined
  readonly force?: boolean | undefined
  readonly 'delete-volumes'?: boolean | undefined
}

const downOptions = ({ yes = false, force = false, ...flags }: Flags, { emit, prompter }: Invocation) => ({
  emit,
  prompter,
  yes,
  force,
  deleteVolumes: flags['delete-volumes'] ?? false,
})

export const down = (flags: Flags) =>
  withInvocation(flags, (invocation) => takeDown(flags, downOptions(flags, invocation), invocation))

export const reap = (flags: Flags) =>
  withInvocation(flags, (invocation) => reapExpired(flags.region ?? [], downOptions(flags, invocation), invocation))

export const status = (flags: Flags) =>
  withInvocation(flags, async (invocation) => {
    if (flags.file === undefined && flags.stack === undefined) await showAllStacks(flags.region ?? [], invocation)
    else await showStack(flags, invocation)
    return EXIT.done
  })
