import type { Address, NatGateway, Subnet } from '@aws-sdk/client-ec2'
import { addresses } from '../../../../aws/ec2/address.ts'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { allocationIdsOf, natGateways } from '../../../../aws/ec2/nat-gateway.ts'
import { subnets } from '../../../../aws/ec2/subnet.ts'
import { placeholderAddress, placeholderId } from '../../../../aws/placeholders.ts'
import { hasGone, startRemoval } from '../../../../aws/removal.ts'
import { isStanding } from '../../../../aws/resource-kind.ts'
import { AwsError, isInDoubt } from '../../../../aws/runtime/errors.ts'
import { waitFor } from '../../../../aws/runtime/wait.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { TAG } from '../../../../core/ownership.ts'
import { type Arguments, boolean, integer, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { create, preferred, slotTag } from '../../create.ts'
import { findInSlot, nextSlot, refuseEmpty, requireOneOf } from '../../identity.ts'
import { isOurs, refuseIfForeign, refuseUnlessOurs, remove, update } from '../../lifecycle.ts'
import { findNamed, nameOf, planned, requireNamed } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'

const params = {
  subnet_id: text(),
  allocation_id: text().describe('Of an Elastic IP. With neither this nor `eip_address`, one is allocated.'),
  eip_address: text(),
  default_create: boolean().default(false).describe('Allocate an address if the account lacks `eip_address`.'),
  connectivity_type: oneOf('public', 'private').default('public'),
  if_exist_do_not_create: boolean().default(false).describe('Any gateway in the subnet will do.'),
  client_token: text(),
  nat_gateway_id: text().describe('The one to remove.'),
  release_eip: boolean().default(false),
  wait: boolean().default(false),
  wait_timeout: integer().default(320),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2VpcNatGateway = awsModule({
  name: 'ec2_vpc_nat_gateway',
  summary: 'Create or remove a NAT gateway.',
  manages: [addresses, natGateways],
  notes: [
    'Under `up`, a gateway is known by its subnet, so a re-run does not add another. The address that it is given belongs to the stack too.',
    '`release_eip` waits for the gateway to be gone, whatever `wait` says.',
  ],
  params,
  prepare(args, task) {
    refuseEmpty(args, 'subnet_id', 'nat_gateway_id', 'allocation_id', 'eip_address')
    if (args.state === 'absent') requireOneOf(args, 'say which gateway to remove', 'nat_gateway_id')
    else requireOneOf(args, 'say where the gateway goes', 'subnet_id')
    const address = args.allocation_id ?? args.eip_address
    if (args.allocation_id && args.eip_address) {
      throw new ParameterError('eip_address', 'give allocation_id or eip_address, not both')
    }
    if (address && args.connectivity_type === 'private') {
      throw new ParameterError('connectivity_type', 'a private NAT gateway takes no Elastic IP')
    }
    const sort = args.connectivity_type === 'private' ? 'private NAT' : 'NAT'
    return nextSlot(task, `${sort} in ${args.subnet_id}${address ? ` at ${address}` : ''}`)
  },
  run: (aws, args, slot) => (args.state === 'absent' ? takeAway(aws, args) : provide(aws, args, slot)),
})

async function provide(aws: Aws, args: Args, slot: string) {
  const subnet = await requireNamed(aws, subnets, args.subnet_id ?? '')
  const given = await givenAddress(aws, args)
  const found = await find(aws, args, slot, given)
  const name = args.tags?.get('Name') ?? `${tagOf(subnet, 'Name') ?? subnet.CidrBlock} NAT`
  if (found) await keepOwnAddress(aws, found, name)
  const { changed, resource } = found
    ? await update(aws, natGateways, found, { name, tags: args.tags, purgeTags: args.purge_tags })
    : { changed: true, resource: await build(aws, args, { name, slot, subnet, given }) }
  const gateway = args.wait && !aws.task.check ? await untilAvailable(aws, resource, args.wait_timeout) : resource
  const msg = found ? `NAT gateway ${found.NatGatewayId} is already in ${subnet.SubnetId}` : ''
  return { changed, msg, ...resourceFields({ ...gateway, Tags: resource.Tags }) }
}

async function givenAddress(aws: Aws, { allocation_id, eip_address, default_create }: Args) {
  if (allocation_id) return requireNamed(aws, addresses, allocation_id)
  if (!eip_address) return undefined
  const listed = await addresses.list(aws.ec2, exactly({ 'public-ip': eip_address }))
  const found = [...listed, ...planned(aws, addresses)].find(({ PublicIp }) => PublicIp === eip_address)
  if (found || default_create) return found
  throw new MusterError(`the account has no Elastic IP ${eip_address} in ${aws.ec2.region}`, {
    hint: 'Leave eip_address out to allocate one.',
  })
}

async function find(aws: Aws, args: Args, slot: string, given: Address | undefined) {
  const listed = await natGateways.list(aws.ec2, exactly({ 'subnet-id': args.subnet_id }))
  const there = [...listed, ...planned(aws, natGateways)].filter(
    (each) => each.SubnetId === args.subnet_id && isStanding(natGateways, each),
  )
  const matches = there.filter(
    (each) =>
      allocationIdsOf(each).includes(given?.AllocationId ?? '') ||
      (aws.stack && isOurs(aws, each) && tagOf(each, TAG.slot) === slotTag(slot)),
  )
  return preferred(aws, natGateways, matches.length === 0 && args.if_exist_do_not_create ? there : matches)
}

/** The address that came with the stack's gateway has no task of its own to name it. */
async function keepOwnAddress(aws: Aws, gateway: NatGateway, name: string): Promise<void> {
  const slot = aws.stack && isOurs(aws, gateway) ? tagOf(gateway, TAG.slot) : undefined
  const address = slot === undefined ? undefined : await findInSlot(aws, addresses, slot)
  if (address) await update(aws, addresses, address, { name })
}

interface Placement {
  readonly name: string
  readonly slot: string
  readonly subnet: Subnet
  readonly given: Address | undefined
}

async function build(aws: Aws, args: Args, { name, slot, subnet, given }: Placement): Promise<NatGateway> {
  if (given) refuseIfForeign(aws, addresses, given, 'give it to a NAT gateway')
  const address = given ?? (args.connectivity_type === 'public' ? await ownAddress(aws, name, slot) : undefined)
  const basics = { SubnetId: subnet.SubnetId, ConnectivityType: args.connectivity_type }
  const { AllocationId, PublicIp } = address ?? {}
  return create(aws, natGateways, {
    name,
    slot,
    tags: args.tags,
    details: [`in ${subnet.SubnetId}`],
    find: () => find(aws, args, slot, address),
    async send(tags) {
      const TagSpecifications = natGateways.tagSpecifications(tags)
      const input = { ...basics, AllocationId, ClientToken: args.client_token, TagSpecifications }
      return (await aws.ec2.call('CreateNatGateway', input)).NatGateway
    },
    planned: (NatGatewayId, Tags) => ({
      ...{ ...basics, NatGatewayId, Tags, VpcId: subnet.VpcId, CreateTime: new Date() },
      State: 'available' as const,
      NatGatewayAddresses: [
        { AllocationId, PublicIp, PrivateIp: placeholderAddress(), NetworkInterfaceId: placeholderId('eni') },
      ],
    }),
  }).catch(async (error) => {
    // Outside a stack, nothing would ever find that address again.
    const isRefused = error instanceof AwsError && error.action === 'CreateNatGateway' && !isInDoubt(error)
    if (isRefused && address && !given && !aws.stack) await startRemoval(aws.session, addresses, address)
    throw error
  })
}

async function ownAddress(aws: Aws, name: string, slot: string): Promise<Address> {
  const find = () => findInSlot(aws, addresses, slot)
  const found = await find()
  if (found) return (await update(aws, addresses, found, { name })).resource
  return create(aws, addresses, {
    name,
    slot,
    find,
    send: (tags) =>
      aws.ec2.call('AllocateAddress', { Domain: 'vpc', TagSpecifications: addresses.tagSpecifications(tags) }),
    planned: (AllocationId, Tags) => ({ AllocationId, Tags, PublicIp: placeholderAddress() }),
  })
}

function untilAvailable({ session }: Aws, gateway: NatGateway, seconds: number): Promise<NatGateway> {
  const id = natGateways.idOf(gateway)
  return waitFor(session, `the NAT gateway ${id} to be available`, seconds, async () => {
    const now = gateway.State === 'available' ? gateway : await natGateways.refresh(session, gateway)
    if (!now || now.State === 'pending') return undefined
    if (now.State === 'available') return now
    throw new MusterError(`the NAT gateway ${id} did not start: ${now.FailureMessage ?? `it is ${now.State}`}`)
  })
}

async function takeAway(aws: Aws, { nat_gateway_id: id = '', release_eip, wait, wait_timeout }: Args) {
  const found = await findNamed(aws, natGateways, id)
  if (!found || natGateways.status(found) === 'gone') return { changed: false }
  const held = await Promise.all(allocationIdsOf(found).map((each) => release_eip && findNamed(aws, addresses, each)))
  const doomed = held.flatMap((address) => address || [])
  for (const address of doomed) refuseUnlessOurs(aws, addresses, address, 'release it')
  await remove(aws, natGateways, found, nameOf(natGateways, found))
  if ((wait || release_eip) && !aws.task.check && !(await hasGone(aws.session, natGateways, found, wait_timeout))) {
    throw new MusterError(`timed out after ${wait_timeout} s waiting for the NAT gateway ${id} to be deleted`)
  }
  for (const address of doomed) await remove(aws, addresses, address, address.PublicIp ?? '')
  const State = wait || release_eip ? 'deleted' : 'deleting'
  return {
    changed: found.State !== 'deleting' || doomed.length > 0,
    msg: `NAT gateway ${id} is ${State}`,
    ...resourceFields({ ...found, State } as NatGateway),
  }
}
