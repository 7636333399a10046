import type { Subnet } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { subnets } from '../../../../aws/ec2/subnet.ts'
import { waitFor } from '../../../../aws/runtime/wait.ts'
import { type Arguments, boolean, integer, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { type Adjustment, converge } from '../../converge.ts'
import { refuseEmpty } from '../../identity.ts'
import { isOurs, remove } from '../../lifecycle.ts'
import { planned } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { ipv4Block, isAssociated, readBlock, untilBlocksSettle } from '../cidr.ts'

const params = {
  vpc_id: text().required(),
  cidr: ipv4Block().required(),
  az: text(),
  map_public: boolean().describe('False by default.'),
  ipv6_cidr: text().map((written, name) => written && readBlock(written, name, 'IPv6')),
  assign_instances_ipv6: boolean().describe('False by default.'),
  outpost_arn: text(),
  state: oneOf('present', 'absent').default('present'),
  wait: boolean().default(true),
  wait_timeout: integer().default(300),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2VpcSubnet = awsModule({
  name: 'ec2_vpc_subnet',
  summary: 'Create, change or remove a subnet.',
  manages: [subnets],
  notes: ['Under `up`, a subnet that the stack did not create keeps the settings that the task does not mention.'],
  params,
  prepare(args) {
    refuseEmpty(args, 'vpc_id')
    if (args.assign_instances_ipv6 && !args.ipv6_cidr) {
      throw new ParameterError('assign_instances_ipv6', 'assign_instances_ipv6 needs ipv6_cidr')
    }
    if (args.outpost_arn && !args.az) throw new ParameterError('outpost_arn', 'outpost_arn needs az')
  },

  async run(aws, args) {
    const { vpc_id: VpcId, cidr: CidrBlock, az, tags } = args
    const name = tags?.get('Name') ?? CidrBlock
    const found = await find(aws, args)
    if (args.state === 'absent') {
      if (found) await remove(aws, subnets, found, name)
      return { changed: found !== undefined }
    }
    if (found && az && az !== found.AvailabilityZone) {
      aws.task.warn(`subnet ${name} is in ${found.AvailabilityZone}, and cannot be moved to ${az}`)
    }
    const { changed, resource } = await converge(aws, subnets, found, {
      name,
      tags,
      purgeTags: args.purge_tags,
      adjustments: (subnet) => adjustments(aws, args, subnet),
      creation: () => ({
        slot: `${CidrBlock} in ${VpcId}`,
        details: [CidrBlock, az].flatMap((detail) => (detail && detail !== name ? detail : [])),
        conflicts: ['InvalidSubnet.Conflict'],
        find: () => find(aws, args),
        async send(tags) {
          const optional = {
            AvailabilityZone: az || undefined,
            Ipv6CidrBlock: args.ipv6_cidr || undefined,
            OutpostArn: args.outpost_arn || undefined,
          }
          return (
            await aws.ec2.call('CreateSubnet', {
              VpcId,
              CidrBlock,
              ...optional,
              TagSpecifications: subnets.tagSpecifications(tags),
            })
          ).Subnet
        },
        planned: (SubnetId, Tags) => ({ ...plannedSubnet(aws, args), SubnetId, Tags }),
      }),
    })
    const ready = args.wait && resource.State === 'pending' ? await available(aws, args) : resource
    const { SubnetId, ...rest } = args.wait ? await untilBlocksSettle(aws, subnets, ready, blockStatesOf) : ready
    const { Ipv6CidrBlock = '', AssociationId = '' } = ipv6Of(rest) ?? {}
    return {
      changed,
      subnet: {
        ...resourceFields(rest),
        id: SubnetId,
        ipv6_cidr_block: Ipv6CidrBlock,
        ipv6_association_id: AssociationId,
      },
    }
  },
})

async function find(aws: Aws, { vpc_id, cidr }: Args) {
  const listed = await subnets.list(aws.ec2, exactly({ 'vpc-id': vpc_id, 'cidr-block': cidr }))
  return [...listed, ...planned(aws, subnets)].find(({ VpcId, CidrBlock }) => VpcId === vpc_id && CidrBlock === cidr)
}

const available = (aws: Aws, args: Args) =>
  waitFor(aws.ec2, `subnet ${args.cidr} to be available`, args.wait_timeout, async () => {
    const subnet = await find(aws, args)
    return subnet?.State === 'available' ? subnet : undefined
  })

const ipv6Of = ({ Ipv6CidrBlockAssociationSet }: Subnet) =>
  Ipv6CidrBlockAssociationSet?.find(({ Ipv6CidrBlockState }) => isAssociated(Ipv6CidrBlockState))

const blockStatesOf = ({ Ipv6CidrBlockAssociationSet = [] }: Subnet) =>
  Ipv6CidrBlockAssociationSet.map(({ Ipv6CidrBlockState }) => Ipv6CidrBlockState)

function adjustments(aws: Aws, args: Args, subnet: Subnet): Adjustment[] {
  const { ec2 } = aws
  const { SubnetId, MapPublicIpOnLaunch = false, AssignIpv6AddressOnCreation = false } = subnet
  const { Ipv6CidrBlock: present = '', AssociationId } = ipv6Of(subnet) ?? {}
  const defaults = isOurs(aws, subnet)
    ? { map: false, assign: false, block: '' }
    : { map: MapPublicIpOnLaunch, assign: AssignIpv6AddressOnCreation, block: present }
  const {
    map_public: map = defaults.map,
    assign_instances_ipv6: assign = defaults.assign,
    ipv6_cidr: block = defaults.block,
  } = args

  const onceSettled = (call: () => Promise<unknown>) => async () => {
    await untilBlocksSettle(aws, subnets, (await subnets.refresh(ec2, subnet)) ?? subnet, blockStatesOf)
    await call()
  }
  const setAssign = {
    what: `assign_instances_ipv6: ${assign}`,
    apply: onceSettled(() =>
      ec2.call('ModifySubnetAttribute', { SubnetId, AssignIpv6AddressOnCreation: { Value: assign } }),
    ),
  }
  // EC2 assigns IPv6 addresses only while the subnet has a block, which gives the order.
  return [
    map !== MapPublicIpOnLaunch && {
      what: `map_public: ${map}`,
      apply: () => ec2.call('ModifySubnetAttribute', { SubnetId, MapPublicIpOnLaunch: { Value: map } }),
    },
    !assign && AssignIpv6AddressOnCreation && setAssign,
    present !== '' &&
      present !== block && {
        what: `remove the block ${present}`,
        purges: true,
        apply: () => ec2.call('DisassociateSubnetCidrBlock', { AssociationId }),
      },
    block !== '' &&
      present !== block && {
        what: `add the block ${block}`,
        apply: onceSettled(() => ec2.call('AssociateSubnetCidrBlock', { SubnetId, Ipv6CidrBlock: block })),
      },
    assign && !AssignIpv6AddressOnCreation && setAssign,
  ].filter((adjustment) => adjustment !== false)
}

function plannedSubnet({ ec2 }: Aws, args: Args): Subnet {
  const ipv6 = {
    AssociationId: '',
    Ipv6CidrBlock: args.ipv6_cidr,
    Ipv6CidrBlockState: { State: 'associated' as const },
  }
  return {
    VpcId: args.vpc_id,
    CidrBlock: args.cidr,
    State: 'available',
    OwnerId: '',
    SubnetArn: '',
    AvailabilityZone: args.az || `${ec2.region}a`,
    AvailabilityZoneId: '',
    AvailableIpAddressCount: 2 ** (32 - Number(args.cidr.split('/')[1])) - 5,
    DefaultForAz: false,
    Ipv6Native: false,
    MapPublicIpOnLaunch: args.map_public ?? false,
    AssignIpv6AddressOnCreation: args.assign_instances_ipv6 ?? false,
    Ipv6CidrBlockAssociationSet: args.ipv6_cidr ? [ipv6] : [],
  }
}
