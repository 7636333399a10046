import { exactly } from '../../../../aws/ec2/filters.ts'
import type { Interface } from '../../../../aws/ec2/network-interface.ts'
import { asInterface, networkInterfaces } from '../../../../aws/ec2/network-interface.ts'
import { subnets } from '../../../../aws/ec2/subnet.ts'
import { placeholderAddress } from '../../../../aws/placeholders.ts'
import { startRemoval } from '../../../../aws/removal.ts'
import { tagOf, userTagsOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Arguments } from '../../../sdk/params.ts'
import { boolean, integer, listOf, oneOf, text } from '../../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import { awsModule } from '../../aws-module.ts'
import { converge } from '../../converge.ts'
import { slotTag } from '../../create.ts'
import { findInSlot, onlyMatch, refuseEmpty, requireOneOf, taskSlot } from '../../identity.ts'
import { remove } from '../../lifecycle.ts'
import { findNamed, nameOf, planned, requireNamed } from '../../named.ts'
import { snakeCase } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { liveInstance } from '../device.ts'
import { groupIds } from '../instances/lookups.ts'
import { detachment, interfaceAdjustments } from './interface-adjustments.ts'

const params = {
  eni_id: text(),
  name: text().describe('Its Name tag. With `subnet_id`, it identifies the interface.'),
  subnet_id: text(),
  private_ip_address: text(),
  description: text(),
  security_groups: listOf(text()).default([]).describe('Names or ids.'),
  instance_id: text().describe('With `device_index`, it identifies the interface. `attached` attaches it.'),
  device_index: integer().default(0),
  attached: boolean(),
  force_detach: boolean().default(false),
  delete_on_termination: boolean().describe('It holds once the interface is attached.'),
  source_dest_check: boolean(),
  secondary_private_ip_addresses: listOf(text()),
  purge_secondary_private_ip_addresses: boolean().default(false),
  secondary_private_ip_address_count: integer().strict(),
  allow_reassignment: boolean().default(false),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}

export type InterfaceArgs = Arguments<typeof params>

export const ec2Eni = awsModule({
  name: 'ec2_eni',
  summary: 'Create, attach, change, detach or remove a network interface.',
  manages: [networkInterfaces],
  notes: [
    'Under `up`, an interface that nothing else identifies is known by its task, so a re-run does not add another.',
  ],
  params,

  prepare(args, task) {
    refuseEmpty(args, 'eni_id', 'name', 'subnet_id', 'instance_id', 'private_ip_address')
    atMostOne(args, 'secondary_private_ip_addresses', 'secondary_private_ip_address_count')
    if (args.attached) requireOneOf(args, 'attach the interface', 'instance_id')
    if (args.purge_secondary_private_ip_addresses) {
      requireOneOf(args, 'say which addresses stay', 'secondary_private_ip_addresses')
    }
    if (args.state === 'absent' && !filterFor(args)) {
      const hint = 'Give eni_id, or subnet_id with name or private_ip_address, or instance_id with device_index.'
      throw new ParameterError('state', 'this task does not say which interface to remove', hint)
    }
    const identity = args.name ?? args.private_ip_address
    return identity && args.subnet_id ? `${identity} in ${args.subnet_id}` : taskSlot(task)
  },

  async run(aws, args, slot) {
    const found = await find(aws, args, slot)
    if (args.state === 'absent') {
      if (found) await takeAway(aws, found, args)
      return { changed: found !== undefined }
    }
    if (!found) requireOneOf(args, 'create an interface', 'subnet_id')
    if (!found && args.instance_id && args.attached === undefined) {
      aws.task.warn('the new interface is not attached', 'Add "attached: true".')
    }
    const subnet = await requireNamed(aws, subnets, found?.SubnetId ?? args.subnet_id ?? '')
    const groups = await groupIds(aws, args.security_groups, subnet.VpcId)
    const instance = args.attached ? await liveInstance(aws, args.instance_id ?? '') : undefined
    const settings = {
      SubnetId: subnet.SubnetId,
      Description: args.description,
      PrivateIpAddress: args.private_ip_address,
    }
    const { changed, resource } = await converge(aws, networkInterfaces, found, {
      name: args.name ?? (found ? nameOf(networkInterfaces, found) : slot),
      tags: args.name ? new Map(args.tags).set('Name', args.name) : args.tags,
      purgeTags: args.purge_tags && args.tags !== undefined,
      adjustments: (current) => interfaceAdjustments(aws, args, current, { groups, instance }),
      creation: () => ({
        slot,
        details: [`in ${subnet.SubnetId}`],
        find: () => find(aws, args, slot),
        async send(tags) {
          const TagSpecifications = networkInterfaces.tagSpecifications(tags)
          const input = { ...settings, Groups: unlessEmpty(groups), TagSpecifications }
          return asInterface((await aws.ec2.call('CreateNetworkInterface', input)).NetworkInterface)
        },
        planned: (NetworkInterfaceId, Tags): Interface => ({
          ...{ ...settings, NetworkInterfaceId, Tags, VpcId: subnet.VpcId, Status: 'available', MacAddress: '' },
          PrivateIpAddress: args.private_ip_address ?? placeholderAddress(),
          Groups: groups.map((GroupId) => ({ GroupId, GroupName: GroupId })),
        }),
      }),
    })
    return { changed, interface: fieldsOf(resource) }
  },
})

/** Of the ways to identify an interface, the first that the task gives. */
function filterFor({ eni_id, name, subnet_id, private_ip_address, instance_id, device_index }: InterfaceArgs) {
  if (eni_id) return { 'network-interface-id': eni_id }
  if (subnet_id && private_ip_address) return { 'subnet-id': subnet_id, 'private-ip-address': private_ip_address }
  if (subnet_id && name) return { 'subnet-id': subnet_id, 'tag:Name': name }
  // Index 0 is the default, and an instance's own interface is not what such a task means.
  if (!instance_id || device_index === 0) return undefined
  return { 'attachment.instance-id': instance_id, 'attachment.device-index': String(device_index) }
}

async function find(aws: Aws, args: InterfaceArgs, slot: string): Promise<Interface | undefined> {
  const { eni_id, state } = args
  if (eni_id) return (state === 'absent' ? findNamed : requireNamed)(aws, networkInterfaces, eni_id)
  const filter = filterFor(args)
  const listed = filter ? await networkInterfaces.list(aws.ec2, exactly(filter)) : []
  const foreseen = planned(aws, networkInterfaces).filter((each) => tagOf(each, TAG.slot) === slotTag(slot))
  const match = onlyMatch(aws, networkInterfaces, [...listed, ...foreseen], `the name "${args.name}"`, state)
  return match ?? (state === 'present' ? findInSlot(aws, networkInterfaces, slot) : undefined)
}

async function takeAway(aws: Aws, found: Interface, { force_detach }: InterfaceArgs): Promise<void> {
  const holder = found.Attachment?.InstanceId
  if (holder && !force_detach && !aws.stack?.hasEnded(holder)) {
    throw new MusterError(`network interface ${found.NetworkInterfaceId} is attached to ${holder}`, {
      hint: 'Set force_detach, or detach it first with "attached: false".',
    })
  }
  const detaching = await detachment(aws, found, true)
  await remove(aws, networkInterfaces, found, nameOf(networkInterfaces, found), async () => {
    await detaching[0]?.apply()
    await startRemoval(aws.session, networkInterfaces, found)
  })
}

function fieldsOf(found: Interface) {
  const { Attachment, Groups = [], PrivateIpAddresses = [] } = found
  return {
    id: found.NetworkInterfaceId,
    name: tagOf(found, 'Name'),
    subnet_id: found.SubnetId,
    vpc_id: found.VpcId,
    description: found.Description ?? '',
    owner_id: found.OwnerId,
    status: found.Status,
    mac_address: found.MacAddress,
    private_ip_address: found.PrivateIpAddress,
    private_ip_addresses: PrivateIpAddresses.map((each) => ({
      private_ip_address: each.PrivateIpAddress,
      primary_address: each.Primary,
    })),
    source_dest_check: found.SourceDestCheck,
    groups: new Map(Groups.map(({ GroupId = '', GroupName = '' }) => [GroupId, GroupName])),
    tags: userTagsOf(found),
    attachment: Attachment && snakeCase(Attachment),
  }
}
