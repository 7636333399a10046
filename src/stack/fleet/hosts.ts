import { instances, isLive } from '../../aws/ec2/instance.ts'
import { createRegistry } from '../../aws/ec2/known-instances.ts'
import type { KnownInstances, Login } from '../../connection/known-instances.ts'
import type { HostRow } from '../../core/stack-events.ts'
import type { CommandContext } from '../context.ts'
import { allOwned, findStack, recordsOf, type StackChoice } from '../find-stack.ts'
import { ofKind } from '../owned.ts'
import { doubtAbout } from '../regions.ts'
import { hostRows } from './view.ts'

export interface StackHost extends HostRow {
  /** As `up` last logged in or was told to. Its address may be out of date; `publicIp` and `privateIp` are not. */
  readonly login: Login | undefined
  /** Where its host key is pinned. */
  readonly hostKeyFile: string
}

export interface StackHosts {
  readonly stack: string
  readonly hosts: readonly StackHost[]
  readonly instances: KnownInstances
}

/** A stack's live instances as hosts, for the commands that reach them without running a play. */
export async function stackHosts(wanted: StackChoice, context: CommandContext): Promise<StackHosts> {
  const { stack, sites } = await findStack(wanted, context, { hostsOnly: true })
  const live = ofKind(instances, allOwned(sites)).filter(({ resource }) => isLive(resource))
  const doubt = live.length === 0 && doubtAbout(stack.name, sites)
  if (doubt) throw doubt
  const recordOf = recordsOf(sites)
  const stateOf = (id: string) => {
    const site =
      sites.find(({ state }) => state.hostKey(id)) ?? sites.find(({ owned }) => owned.some((each) => each.id === id))
    if (!site) throw new Error(`${id} is not in the stack`)
    return site.state
  }
  const known = createRegistry(
    {
      hostKey: (id) => stateOf(id).hostKey(id),
      hostKeyFile: (id) => stateOf(id).hostKeyFile(id),
      pinHostKey: (id, key) => stateOf(id).pinHostKey(id, key),
      // Whoever asks for a shell wants an answer now, not a wait for a host that may be booting.
      hasLogin: () => true,
      noteLogin() {},
    },
    context.emit,
  )
  for (const { resource } of live) known.learn(resource)
  const hosts = hostRows(live, recordOf).map((row) => ({
    ...row,
    login: recordOf(row.id).login,
    hostKeyFile: stateOf(row.id).hostKeyFile(row.id),
  }))
  return { stack: stack.name, hosts, instances: known }
}
