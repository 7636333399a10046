import type { Address, Instance } from '@aws-sdk/client-ec2'
import { addresses } from '../../../../aws/ec2/address.ts'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { instances } from '../../../../aws/ec2/instance.ts'
import { placeholderAddress } from '../../../../aws/placeholders.ts'
import { ignoring } from '../../../../aws/runtime/errors.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type Arguments, boolean, oneOf, refused, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { type Adjustment, converge } from '../../converge.ts'
import { preferred } from '../../create.ts'
import { findInSlot, isForeign, refuseEmpty, requireOneOf, slotOfInstance, taskSlot } from '../../identity.ts'
import { refuseIfForeign, remove, update } from '../../lifecycle.ts'
import { findNamed, planned } from '../../named.ts'
import { tagParams } from '../../shared-params.ts'
import { liveInstance, untilSteady } from '../device.ts'

const params = {
  device_id: text().aliases('instance_id').describe('An instance or a network interface.'),
  public_ip: text().aliases('ip'),
  private_ip_address: text(),
  in_vpc: boolean().describe('Every address is a VPC address, now that EC2-Classic is gone.'),
  allow_reassociation: boolean().default(false),
  reuse_existing_ip_allowed: boolean().default(false),
  tag_name: text().describe('Reuse only an address with this tag.'),
  tag_value: text(),
  public_ipv4_pool: text(),
  release_on_disassociation: boolean().default(false),
  domain_name: refused('muster does not manage reverse DNS.'),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2Eip = awsModule({
  name: 'ec2_eip',
  summary: 'Allocate, associate, disassociate or release an Elastic IP.',
  manages: [addresses],
  movesTraffic: true,
  notes: [
    'It waits for an instance that is still pending.',
    'A `public_ip` that the account does not have is an error. Ansible allocates another address instead.',
    "Under `up`, an address belongs to its instance's slot, so a replacement gets the same one. One without a device is known by its task.",
  ],
  params,
  prepare(args, task) {
    refuseEmpty(args, 'device_id', 'public_ip', 'private_ip_address', 'tag_name')
    if (args.state === 'absent') requireOneOf(args, 'say which address to remove', 'public_ip', 'device_id')
    if (args.private_ip_address) requireOneOf(args, 'use private_ip_address', 'device_id')
    if (args.tag_value !== undefined) requireOneOf(args, 'use tag_value', 'tag_name')
    if (args.device_id && !/^(i|eni)-/.test(args.device_id)) {
      throw new ParameterError(
        'device_id',
        `device_id must be the id of an instance or a network interface, not "${args.device_id}"`,
      )
    }
    return args.device_id ?? args.public_ip ?? taskSlot(task)
  },
  run: (aws, args, slot) => (args.state === 'absent' ? takeAway(aws, args) : provide(aws, args, slot)),
})

const isAt = (address: Address, { device_id, private_ip_address }: Args) =>
  device_id !== undefined &&
  (address.InstanceId === device_id || address.NetworkInterfaceId === device_id) &&
  (private_ip_address ?? address.PrivateIpAddress) === address.PrivateIpAddress

/** By `public_ip`, or else the one that the device has. */
async function findGiven(aws: Aws, args: Args): Promise<Address | undefined> {
  const { public_ip, device_id } = args
  if (!public_ip && !device_id) return undefined
  const byDevice = { [device_id?.startsWith('i-') ? 'instance-id' : 'network-interface-id']: device_id }
  const listed = await addresses.list(aws.ec2, exactly(public_ip ? { 'public-ip': public_ip } : byDevice))
  const matches = [...listed, ...planned(aws, addresses)].filter((each) =>
    public_ip ? each.PublicIp === public_ip : isAt(each, args),
  )
  if (matches.length <= 1) return matches[0]
  throw new MusterError(`${device_id} has several addresses: ${matches.map(({ PublicIp }) => PublicIp).join(', ')}`, {
    hint: 'Choose one with public_ip or private_ip_address.',
  })
}

async function findReusable(aws: Aws, { reuse_existing_ip_allowed, tag_name, tag_value }: Args) {
  if (!reuse_existing_ip_allowed) return undefined
  const hasTag = (address: Address) => {
    const value = tag_name === undefined ? '' : tagOf(address, tag_name)
    return value !== undefined && value === (tag_value ?? value)
  }
  const all = await addresses.list(aws.ec2, [])
  return preferred(
    aws,
    addresses,
    all.filter((each) => !each.AssociationId && !isForeign(aws, each) && hasTag(each)),
  )
}

async function provide(aws: Aws, args: Args, givenSlot: string) {
  const { device_id, public_ip, private_ip_address } = args
  const instance = device_id?.startsWith('i-') ? await liveInstance(aws, device_id) : undefined
  const slot = [instance ? slotOfInstance(aws, instance) : givenSlot, private_ip_address].filter(Boolean).join(' ')
  const given = await findGiven(aws, args)
  if (public_ip && !given) {
    throw new MusterError(`the account has no Elastic IP ${public_ip} in ${aws.ec2.region}`, {
      hint: 'Leave public_ip out to allocate one.',
    })
  }
  if (instance && !(given && isAt(given, args))) refuseIfForeign(aws, instances, instance, 'change its address')
  const found = given ?? (await findInSlot(aws, addresses, slot)) ?? (await findReusable(aws, args))
  const { changed, resource } = await converge(aws, addresses, found, {
    name: args.tags?.get('Name') ?? public_ip ?? slot,
    tags: args.tags,
    purgeTags: args.purge_tags,
    adjustments: (address) => association(aws, args, address, instance),
    creation: () => ({
      slot,
      find: () => findInSlot(aws, addresses, slot),
      async send(tags) {
        const input = {
          Domain: 'vpc' as const,
          PublicIpv4Pool: args.public_ipv4_pool,
          TagSpecifications: addresses.tagSpecifications(tags),
        }
        return aws.ec2.call('AllocateAddress', input)
      },
      planned: (AllocationId, Tags) => ({
        AllocationId,
        Tags,
        Domain: 'vpc' as const,
        PublicIp: placeholderAddress(),
        ...deviceFields(args),
      }),
    }),
  })
  if (instance && resource.PublicIp) aws.task.cloud.instances.bind(resource.PublicIp, instances.idOf(instance))
  return { changed, public_ip: resource.PublicIp, allocation_id: resource.AllocationId }
}

const deviceFields = ({ device_id, private_ip_address }: Args) => ({
  ...(device_id?.startsWith('i-') ? { InstanceId: device_id } : { NetworkInterfaceId: device_id }),
  PrivateIpAddress: private_ip_address,
})

function association(aws: Aws, args: Args, address: Address, instance: Instance | undefined): Adjustment[] {
  if (!args.device_id || isAt(address, args)) return []
  // Under `plan`, the instance that has it now may be one that an earlier task would have replaced.
  const isTaken = address.AssociationId && !aws.stack?.hasEnded(address.InstanceId ?? '')
  const beside = (instance && aws.stack?.roll.hiddenBeside(instance)) ?? []
  const mayMove = args.allow_reassociation || beside.some(({ InstanceId }) => InstanceId === address.InstanceId)
  if (isTaken && !mayMove) {
    throw new MusterError(`${address.PublicIp} is in use by ${address.InstanceId || address.NetworkInterfaceId}`, {
      hint: 'Set allow_reassociation to move it.',
    })
  }
  const input = {
    AllocationId: address.AllocationId,
    AllowReassociation: mayMove,
    ...deviceFields(args),
  }
  async function apply() {
    if (instance) await untilSteady(aws, instance)
    await aws.ec2.call('AssociateAddress', input)
  }
  return [{ what: `associate with ${args.device_id}`, apply }]
}

async function takeAway(aws: Aws, args: Args) {
  const found = await findGiven(aws, args)
  // An address that now serves another device is not this task's to touch.
  if (!found || (args.device_id && found.AssociationId && !isAt(found, args))) {
    return { changed: false, disassociated: false, released: false }
  }
  const { PublicIp: name = '', AssociationId, InstanceId } = found
  const holder = aws.stack && InstanceId ? await findNamed(aws, instances, InstanceId) : undefined
  if (holder) refuseIfForeign(aws, instances, holder, 'take away its address')
  const disassociated = Boolean(AssociationId)
  const released = !args.device_id || args.release_on_disassociation
  const apply = () => aws.ec2.call('DisassociateAddress', { AssociationId }).catch(ignoring('.NotFound'))
  if (released) {
    await remove(aws, addresses, found, name)
  } else {
    await update(aws, addresses, found, {
      name,
      changes: disassociated ? [{ what: `disassociate from ${args.device_id}`, apply }] : [],
    })
  }
  return { changed: disassociated || released, disassociated, released }
}
