import type { Vpc } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import type { Ec2 } from '../../../../aws/ec2/service.ts'
import { vpcs } from '../../../../aws/ec2/vpc.ts'
import { isPlaceholder, placeholderId } from '../../../../aws/placeholders.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { type Arguments, boolean, listOf, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { type Adjustment, converge } from '../../converge.ts'
import { findInSlot, onlyMatch, refuseEmpty, requireOneOf, taskSlot } from '../../identity.ts'
import { isOurs, remove } from '../../lifecycle.ts'
import { findNamed, nameOf, planned, requireNamed } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { ipv4Block, isAssociated, untilBlocksSettle } from '../cidr.ts'

const params = {
  name: text(),
  vpc_id: text(),
  cidr_block: listOf(ipv4Block()).describe('The first block and `name` together identify the VPC.'),
  purge_cidrs: boolean().default(false),
  ipv6_cidr: boolean(),
  tenancy: oneOf('default', 'dedicated'),
  dns_support: boolean().describe('True for a new VPC.'),
  dns_hostnames: boolean().describe('True for a new VPC.'),
  dhcp_opts_id: text(),
  multi_ok: boolean().default(false).describe('Create a VPC even if one has this name and block.'),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2VpcNet = awsModule({
  name: 'ec2_vpc_net',
  summary: 'Create, change or remove a VPC.',
  manages: [vpcs],
  notes: [
    "Under `up`, another stack's VPC of the same name is passed over, and `multi_ok` makes one VPC for each task.",
  ],
  params,
  prepare(args, task) {
    refuseEmpty(args, 'name', 'vpc_id', 'dhcp_opts_id')
    requireOneOf(args, 'find the VPC', 'name', 'vpc_id')
    requireOneOf(args, 'find the VPC', 'cidr_block', 'vpc_id')
    if (args.cidr_block?.length === 0) throw new ParameterError('cidr_block', 'cidr_block is empty')
    if (args.dns_hostnames && args.dns_support === false) {
      throw new ParameterError('dns_hostnames', 'dns_hostnames needs dns_support')
    }
    return args.multi_ok && args.state === 'present' ? taskSlot(task) : `${args.name} ${args.cidr_block?.[0]}`
  },

  async run(aws, args, slot) {
    const found = await find(aws, args, slot)
    if (args.state === 'absent') {
      if (found) await remove(aws, vpcs, found, nameOf(vpcs, found))
      return { changed: found !== undefined, vpc: {} }
    }
    if (found && args.tenancy && args.tenancy !== found.InstanceTenancy) {
      aws.task.warn(`VPC ${found.VpcId} has ${found.InstanceTenancy} tenancy, which cannot be changed`)
    }
    const [CidrBlock = ''] = args.cidr_block ?? []
    const { changed, resource } = await converge(aws, vpcs, found, {
      name: args.name ?? (found ? nameOf(vpcs, found) : ''),
      tags: args.name ? new Map(args.tags).set('Name', args.name) : args.tags,
      purgeTags: args.purge_tags && args.tags !== undefined,
      adjustments: async (vpc, isNew) => [
        ...blockAdjustments(aws.ec2, args, vpc),
        ...(await settingAdjustments(aws, args, vpc, isNew)),
      ],
      creation: () => ({
        slot,
        details: args.cidr_block ?? [],
        find: () => find(aws, args, slot),
        async send(tags) {
          const input = {
            CidrBlock,
            InstanceTenancy: args.tenancy,
            AmazonProvidedIpv6CidrBlock: args.ipv6_cidr,
            TagSpecifications: vpcs.tagSpecifications(tags),
          }
          return (await aws.ec2.call('CreateVpc', input)).Vpc
        },
        planned: (VpcId, Tags) => ({ ...plannedVpc(args), VpcId, CidrBlock, Tags }),
      }),
    })
    const { VpcId, ...rest } = await untilBlocksSettle(aws, vpcs, resource, blockStatesOf)
    return { changed, vpc: { ...resourceFields(rest), id: VpcId, name: tagOf(resource, 'Name') ?? null } }
  },
})

async function find(aws: Aws, { vpc_id, name, cidr_block = [], multi_ok, state }: Args, slot: string) {
  if (vpc_id) return state === 'absent' ? findNamed(aws, vpcs, vpc_id) : requireNamed(aws, vpcs, vpc_id)
  if (multi_ok && state === 'present') return findInSlot(aws, vpcs, slot)
  const listed = [...(await vpcs.list(aws.ec2, exactly({ 'tag:Name': name }))), ...planned(aws, vpcs)]
  const matches = listed.filter(
    (vpc) => tagOf(vpc, 'Name') === name && blocksOf(vpc).some(({ CidrBlock }) => CidrBlock === cidr_block[0]),
  )
  return onlyMatch(aws, vpcs, matches, `the name "${name}" and the block ${cidr_block[0]}`, state)
}

const blocksOf = ({ CidrBlockAssociationSet = [] }: Vpc) =>
  CidrBlockAssociationSet.filter(({ CidrBlockState }) => isAssociated(CidrBlockState))

const blockStatesOf = ({ CidrBlockAssociationSet = [], Ipv6CidrBlockAssociationSet = [] }: Vpc) => [
  ...CidrBlockAssociationSet.map(({ CidrBlockState }) => CidrBlockState),
  ...Ipv6CidrBlockAssociationSet.map(({ Ipv6CidrBlockState }) => Ipv6CidrBlockState),
]

function blockAdjustments(ec2: Ec2, { cidr_block, purge_cidrs, ipv6_cidr }: Args, vpc: Vpc): Adjustment[] {
  const { VpcId, Ipv6CidrBlockAssociationSet = [] } = vpc
  const ipv4 = blocksOf(vpc)
  const ipv6 = Ipv6CidrBlockAssociationSet.filter(
    (each) => isAssociated(each.Ipv6CidrBlockState) && (each.Ipv6Pool ?? 'Amazon') === 'Amazon',
  )
  const removal = (block: string | undefined, AssociationId: string | undefined) => ({
    what: `remove the block ${block}`,
    purges: true,
    apply: () => ec2.call('DisassociateVpcCidrBlock', { AssociationId }),
  })
  const stale = ipv4.filter(({ CidrBlock = '' }) => purge_cidrs && cidr_block && !cidr_block.includes(CidrBlock))
  if (stale.some(({ CidrBlock }) => CidrBlock === vpc.CidrBlock)) {
    throw new ParameterError('cidr_block', `${vpc.CidrBlock} is the first block of ${VpcId}, which cannot be purged`)
  }
  const missing = [...new Set(cidr_block)].filter((block) => !ipv4.some(({ CidrBlock }) => CidrBlock === block))
  const addIpv6 = () => ec2.call('AssociateVpcCidrBlock', { VpcId, AmazonProvidedIpv6CidrBlock: true })
  return [
    ...stale.map(({ CidrBlock, AssociationId }) => removal(CidrBlock, AssociationId)),
    ...missing.map((CidrBlock) => ({
      what: `add the block ${CidrBlock}`,
      apply: () => ec2.call('AssociateVpcCidrBlock', { VpcId, CidrBlock }),
    })),
    ...(ipv6_cidr === false
      ? ipv6.map(({ Ipv6CidrBlock, AssociationId }) => removal(Ipv6CidrBlock, AssociationId))
      : []),
    ...(ipv6_cidr && ipv6.length === 0 ? [{ what: 'add an IPv6 block', apply: addIpv6 }] : []),
  ]
}

export async function dnsSettings(ec2: Ec2, VpcId: string | undefined) {
  if (isPlaceholder(VpcId)) return { support: true, hostnames: true }
  const [support, hostnames] = await Promise.all([
    ec2.call('DescribeVpcAttribute', { VpcId, Attribute: 'enableDnsSupport' }),
    ec2.call('DescribeVpcAttribute', { VpcId, Attribute: 'enableDnsHostnames' }),
  ])
  return { support: support.EnableDnsSupport?.Value === true, hostnames: hostnames.EnableDnsHostnames?.Value === true }
}

async function settingAdjustments(aws: Aws, args: Args, vpc: Vpc, isNew: boolean): Promise<Adjustment[]> {
  const { ec2 } = aws
  const { VpcId } = vpc
  const dns = await dnsSettings(ec2, VpcId)
  const support = args.dns_support ?? dns.support
  // A stack's VPC keeps to the default, or an `up` that was killed just after creating it would never set it.
  const takesDefault = isNew || (aws.stack !== undefined && !args.vpc_id && isOurs(aws, vpc))
  const hostnames = args.dns_hostnames ?? (takesDefault ? support : dns.hostnames)
  const adjustments: Adjustment[] = []
  if (support !== dns.support) {
    const apply = () => ec2.call('ModifyVpcAttribute', { VpcId, EnableDnsSupport: { Value: support } })
    adjustments.push({ what: `dns_support: ${support}`, apply })
  }
  if (hostnames !== dns.hostnames) {
    const apply = () => ec2.call('ModifyVpcAttribute', { VpcId, EnableDnsHostnames: { Value: hostnames } })
    adjustments.push({ what: `dns_hostnames: ${hostnames}`, apply })
  }
  const DhcpOptionsId = args.dhcp_opts_id
  if (DhcpOptionsId && DhcpOptionsId !== vpc.DhcpOptionsId) {
    adjustments.push({
      what: `dhcp_opts_id: ${DhcpOptionsId}`,
      apply: () => ec2.call('AssociateDhcpOptions', { VpcId, DhcpOptionsId }),
    })
  }
  return adjustments
}

function plannedVpc({ cidr_block = [], ipv6_cidr, tenancy = 'default', dhcp_opts_id }: Args): Vpc {
  const State = 'associated' as const
  const association = () => ({ AssociationId: placeholderId('assoc') })
  return {
    State: 'available',
    OwnerId: '',
    IsDefault: false,
    InstanceTenancy: tenancy,
    DhcpOptionsId: dhcp_opts_id ?? placeholderId('dopt'),
    CidrBlockAssociationSet: cidr_block.map((CidrBlock) => ({
      ...association(),
      CidrBlock,
      CidrBlockState: { State },
    })),
    Ipv6CidrBlockAssociationSet: ipv6_cidr
      ? [{ ...association(), Ipv6CidrBlock: '2001:db8::/56', Ipv6CidrBlockState: { State } }]
      : [],
  }
}
