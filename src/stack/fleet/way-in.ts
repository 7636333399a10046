// Saying at once why a connection to a stack's host cannot work, where it would otherwise just time out.
import type { Instance } from '@aws-sdk/client-ec2'
import { mayAdmit } from '../../aws/ec2/admission.ts'
import { exactly } from '../../aws/ec2/filters.ts'
import { instanceName, stateOf } from '../../aws/ec2/instance.ts'
import { securityGroups } from '../../aws/ec2/security-group.ts'
import type { Ec2 } from '../../aws/ec2/service.ts'
import type { Endpoint } from '../../connection/known-instances.ts'
import { badSetUp } from '../../connection/link.ts'
import type { CommandContext } from '../context.ts'
import { callerRange } from '../file/caller-address.ts'
import { taggedHost } from './host-tags.ts'

const PATIENCE_MS = 2000

export const START_IT = '"muster start" starts it.'

/** `fileAdmitsCallers` is for instances that have no tags to say so. */
export function wayInChecker({ signal, sandbox }: CommandContext, fileAdmitsCallers: boolean) {
  let caller: Promise<string> | undefined

  /** Gives the caller's address if it is sure to be dropped. */
  async function shutOut(ec2: Ec2, { SecurityGroups = [] }: Instance, port: number) {
    const ids = SecurityGroups.flatMap(({ GroupId }) => GroupId ?? [])
    const patience = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)])
    caller ??= callerRange(patience)
    const [range, groups] = await Promise.all([
      caller,
      ec2.shared(`groups ${ids}`, (ec2) => securityGroups.list(ec2.until(patience), exactly({ 'group-id': ids }))),
    ])
    const [address = ''] = range.split('/')
    return ids.length > 0 && groups.length === ids.length && !mayAdmit(groups, address, port) ? address : undefined
  }

  return async (ec2: Ec2, instance: Instance, direct: Endpoint | undefined): Promise<void> => {
    const host = taggedHost(instance)
    const name = host.name ?? instanceName(instance)
    if (stateOf(instance) !== 'running') throw badSetUp(`${name} is ${stateOf(instance)}`, START_IT)
    const isPublic = direct && [instance.PublicIpAddress, instance.PublicDnsName].includes(direct.hostname)
    if (sandbox || !isPublic || !(host.admitsCallers || fileAdmitsCallers)) return
    // Without an answer, the connection is simply tried.
    const refused = await shutOut(ec2, instance, direct.port).catch(() => undefined)
    if (!refused) return
    throw badSetUp(
      `SSH to this stack is not open to this machine's address, ${refused}`,
      'The stack file has no "ssh_from", so only those who have run "up" are let in. Run "muster up" from here.',
    )
  }
}
