import type { Instance, ModifyNetworkInterfaceAttributeRequest } from '@aws-sdk/client-ec2'
import { instances } from '../../../../aws/ec2/instance.ts'
import type { Interface } from '../../../../aws/ec2/network-interface.ts'
import { networkInterfaces } from '../../../../aws/ec2/network-interface.ts'
import { ignoring } from '../../../../aws/runtime/errors.ts'
import { waitFor } from '../../../../aws/runtime/wait.ts'
import type { Aws } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { changeIf, refuseIfForeign, refuseUnlessOurs } from '../../lifecycle.ts'
import { findNamed } from '../../named.ts'
import { untilSteady } from '../device.ts'
import type { InterfaceArgs } from './ec2-eni.ts'

const PATIENCE_SECONDS = 300

/** What the task's names stand for. */
interface Resolved {
  readonly groups: readonly string[]
  /** The one to attach it to. */
  readonly instance: Instance | undefined
}

const untilInterface = (aws: Aws, found: Interface, what: string, isReady: (now: Interface) => boolean) =>
  waitFor(aws.session, `network interface ${found.NetworkInterfaceId} to be ${what}`, PATIENCE_SECONDS, async () => {
    const now = await networkInterfaces.refresh(aws.session, found)
    return now && isReady(now) ? now : undefined
  })

export async function interfaceAdjustments(
  aws: Aws,
  args: InterfaceArgs,
  found: Interface,
  { groups, instance }: Resolved,
) {
  const { NetworkInterfaceId, Description = '', SourceDestCheck, Groups = [], Attachment } = found
  const modify = (attribute: Omit<ModifyNetworkInterfaceAttributeRequest, 'NetworkInterfaceId'>) =>
    aws.ec2.call('ModifyNetworkInterfaceAttribute', { NetworkInterfaceId, ...attribute })
  const held = Groups.map(({ GroupId }) => GroupId).sort()
  const moves = instance !== undefined && Attachment?.InstanceId !== instance.InstanceId
  const staysAttached = Attachment && !moves && args.attached !== false
  const fate = instance || staysAttached ? args.delete_on_termination : undefined
  // Terminating the stack's instance would then remove an interface that the stack never made.
  if (fate && !Attachment?.DeleteOnTermination)
    refuseUnlessOurs(aws, networkInterfaces, found, 'have it deleted on termination')
  return [
    ...changeIf('description', Description, args.description, (Value) => modify({ Description: { Value } })),
    ...changeIf('source_dest_check', SourceDestCheck, args.source_dest_check, (Value) =>
      modify({ SourceDestCheck: { Value } }),
    ),
    ...changeIf('groups', held.join(', '), [...new Set(groups)].sort().join(', ') || undefined, () =>
      modify({ Groups: [...groups] }),
    ),
    ...addressAdjustments(aws, args, found),
    ...(moves || args.attached === false ? await detachment(aws, found, args.force_detach) : []),
    ...(moves ? [attachment(aws, found, instance, args.device_index)] : []),
    ...changeIf(
      'delete_on_termination',
      Boolean(staysAttached && Attachment.DeleteOnTermination),
      fate,
      async (DeleteOnTermination) => {
        const now = await untilInterface(aws, found, 'attached', isAttached)
        await modify({ Attachment: { AttachmentId: now.Attachment?.AttachmentId, DeleteOnTermination } })
      },
    ),
  ]
}

function addressAdjustments({ ec2 }: Aws, args: InterfaceArgs, found: Interface): Adjustment[] {
  const { NetworkInterfaceId, PrivateIpAddresses = [] } = found
  const { secondary_private_ip_addresses: named = [], secondary_private_ip_address_count: count } = args
  const held = PrivateIpAddresses.flatMap(({ Primary, PrivateIpAddress = '' }) => (Primary ? [] : PrivateIpAddress))
  const missing = named.filter((each) => !held.includes(each))
  const more = (count ?? 0) - held.length
  const unnamed = args.purge_secondary_private_ip_addresses ? held.filter((each) => !named.includes(each)) : []
  const surplus = count === undefined ? unnamed : held.slice(count)
  const assign = (which: object) => () => ec2.call('AssignPrivateIpAddresses', { NetworkInterfaceId, ...which })
  return [
    surplus.length > 0 && {
      what: `unassign ${surplus.join(', ')}`,
      purges: true,
      apply: () => ec2.call('UnassignPrivateIpAddresses', { NetworkInterfaceId, PrivateIpAddresses: surplus }),
    },
    missing.length > 0 && {
      what: `assign ${missing.join(', ')}`,
      apply: assign({ PrivateIpAddresses: missing, AllowReassignment: args.allow_reassignment }),
    },
    more > 0 && {
      what: `assign ${count} secondary addresses`,
      apply: assign({ SecondaryPrivateIpAddressCount: more }),
    },
  ].filter((adjustment) => adjustment !== false)
}

const isAttached = ({ Attachment }: Interface) => Attachment?.Status === 'attached'

export function attachment(
  aws: Aws,
  found: Interface,
  instance: Instance,
  DeviceIndex: number | undefined,
): Adjustment {
  const [{ NetworkInterfaceId }, { InstanceId }] = [found, instance]
  refuseIfForeign(aws, instances, instance, 'attach an interface to it')
  return {
    what: `attach ${NetworkInterfaceId} to ${InstanceId}`,
    async apply() {
      await untilSteady(aws, instance)
      await aws.ec2.call('AttachNetworkInterface', { NetworkInterfaceId, InstanceId, DeviceIndex })
      await untilInterface(aws, found, 'attached', isAttached)
    },
  }
}

export async function detachment(aws: Aws, found: Interface, Force: boolean): Promise<Adjustment[]> {
  const { AttachmentId, InstanceId = '' } = found.Attachment ?? {}
  if (!AttachmentId || aws.stack?.hasEnded(InstanceId)) return []
  const holder = aws.stack && (await findNamed(aws, instances, InstanceId))
  if (holder) refuseUnlessOurs(aws, instances, holder, 'detach its interfaces')
  async function apply() {
    await aws.ec2.call('DetachNetworkInterface', { AttachmentId, Force }).catch(ignoring('.NotFound'))
    await untilInterface(aws, found, 'detached', ({ Status }) => Status === 'available')
  }
  return [{ what: `detach from ${InstanceId}`, apply }]
}
