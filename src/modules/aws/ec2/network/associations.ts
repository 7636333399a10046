import type { RouteTable, RouteTableAssociation, Subnet } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { routeTables } from '../../../../aws/ec2/route-table.ts'
import { subnets } from '../../../../aws/ec2/subnet.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { didYouMean } from '../../../../core/nearest.ts'
import type { Aws } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { refuseIfForeign, refuseUnlessOurs } from '../../lifecycle.ts'
import { plannedToBuildOn } from '../../named.ts'
import { canonicalBlock } from '../cidr.ts'

/** What a route table is to serve. */
export interface Associations {
  /** The ids of subnets and of a gateway, each with the association that it has now, if any. */
  readonly wanted: ReadonlyMap<string, RouteTableAssociation | undefined>
  readonly purgeSubnets: boolean
  readonly purgeGateway: boolean
}

const namesOf = (subnet: Subnet) =>
  [
    subnet.SubnetId,
    subnet.CidrBlock,
    tagOf(subnet, 'Name'),
    ...(subnet.Ipv6CidrBlockAssociationSet ?? []).map((each) => each.Ipv6CidrBlock),
  ].flatMap((name) => name ?? [])

/** Each subnet is given by its id, its block or its Name tag. */
export async function resolveSubnets(aws: Aws, vpcId: string, names: readonly string[]): Promise<Subnet[]> {
  if (names.length === 0) return []
  const listed = await subnets.list(aws.ec2, exactly({ 'vpc-id': vpcId }))
  const inVpc = [...listed, ...plannedToBuildOn(aws, subnets)].filter(({ VpcId }) => VpcId === vpcId)
  return names.map((name) => {
    const [match, second] = inVpc.filter((subnet) => namesOf(subnet).includes(canonicalBlock(name) ?? name))
    if (!match) {
      throw new MusterError(`VPC ${vpcId} has no subnet "${name}"`, { hint: didYouMean(name, inVpc.flatMap(namesOf)) })
    }
    if (second) {
      throw new MusterError(`VPC ${vpcId} has several subnets named "${name}"`, { hint: 'Give the id or the block.' })
    }
    return match
  })
}

const isActive = ({ AssociationState }: RouteTableAssociation) => !AssociationState?.State?.startsWith('disassoc')
const associationsOf = ({ Associations = [] }: RouteTable) => Associations.filter(isActive)
const targetOf = ({ SubnetId, GatewayId }: RouteTableAssociation) => SubnetId ?? GatewayId ?? ''

export const targetFields = (id: string) => (id.startsWith('subnet-') ? { SubnetId: id } : { GatewayId: id })

/** Where each target is now. A stack takes nothing from a table or a subnet that is not its own to take from. */
export async function presentAssociations(
  aws: Aws,
  vpcId: string,
  own: RouteTable | undefined,
  wantedSubnets: readonly Subnet[],
  gatewayId: string | undefined,
) {
  const ids = [...wantedSubnets.map(subnets.idOf), ...(gatewayId ? [gatewayId] : [])]
  const tables = ids.length > 0 ? await routeTables.list(aws.ec2, exactly({ 'vpc-id': vpcId })) : []
  return new Map(
    ids.map((id) => {
      const holder = tables.find((table) => associationsOf(table).some((each) => targetOf(each) === id))
      const subnet = wantedSubnets.find(({ SubnetId }) => SubnetId === id)
      if (!own || holder?.RouteTableId !== own.RouteTableId) {
        if (subnet) refuseIfForeign(aws, subnets, subnet, 'give it another route table')
        if (holder) refuseUnlessOurs(aws, routeTables, holder, `take ${id} from it`)
      }
      return [id, holder && associationsOf(holder).find((each) => targetOf(each) === id)]
    }),
  )
}

export function associationAdjustments(
  { ec2 }: Aws,
  table: RouteTable,
  { wanted, purgeSubnets, purgeGateway }: Associations,
): Adjustment[] {
  const { RouteTableId } = table
  const present = associationsOf(table).filter(({ Main }) => !Main)
  const stale = present.filter((each) => !wanted.has(targetOf(each)) && (each.SubnetId ? purgeSubnets : purgeGateway))
  const missing = [...wanted].filter(([id]) => !present.some((each) => targetOf(each) === id))
  return [
    ...stale.map((each) => ({
      what: `disassociate ${targetOf(each)}`,
      purges: true,
      apply: () => ec2.call('DisassociateRouteTable', { AssociationId: each.RouteTableAssociationId }),
    })),
    ...missing.map(([id, elsewhere]) => ({
      what: `associate ${id}`,
      // Replacing, so that the subnet is never without its routes in between.
      apply: () =>
        elsewhere
          ? ec2.call('ReplaceRouteTableAssociation', { RouteTableId, AssociationId: elsewhere.RouteTableAssociationId })
          : ec2.call('AssociateRouteTable', { RouteTableId, ...targetFields(id) }),
    })),
  ]
}
