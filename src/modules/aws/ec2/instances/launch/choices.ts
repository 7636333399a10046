// The ways to launch what a task asks for, from the most wanted to the least.

import type { _InstanceType } from '@aws-sdk/client-ec2'
import { zonesOffering } from '../../../../../aws/ec2/instance-types.ts'
import { MusterError } from '../../../../../core/errors.ts'
import type { Aws } from '../../../aws-module.ts'
import { type Blueprint, isUnplaced, type Request, type Resolved, resolve, subnetIdOf, typesOf } from '../blueprint.ts'
import { defaultSubnets, findSubnet, requireSubnet } from '../lookups.ts'

export interface Choice {
  /** As the task would have been written, had it asked for just this type and market. */
  readonly request: Request
  readonly zone: string | undefined
  /** As in `t3.micro spot in us-east-1a`. */
  readonly label: string
  /** The label of the most wanted choice, unless this is that. */
  readonly insteadOf: string | undefined
  resolve(): Promise<Resolved>
}

/** For a launch that its task does not tie to a zone. */
export interface ZoneWish {
  readonly first?: string | undefined
  readonly only?: string | undefined
}

/** Zones come before other types, and all spot before on demand. What a zone is known not to offer is left out. */
export async function choicesOf(aws: Aws, blueprint: Blueprint, wish: ZoneWish = {}): Promise<[Choice, ...Choice[]]> {
  const { request, leeway } = blueprint
  const types = typesOf(blueprint)
  const hasChoice = types.length > 1 || isUnplaced(request) || (leeway?.subnets?.length ?? 0) > 1
  const [places, offerings] = await Promise.all([
    placesToTry(aws, blueprint, wish),
    Promise.all(types.map((type) => (hasChoice ? zonesOffering(aws.ec2, type) : undefined))),
  ])
  const markets = leeway?.onDemand ? [request.InstanceMarketOptions, undefined] : [request.InstanceMarketOptions]
  const ways = markets.flatMap((market) =>
    (types.length > 0 ? types : [undefined]).flatMap((type, index) =>
      places.map(({ zone, SubnetId = request.SubnetId }) => ({
        request: {
          ...request,
          SubnetId,
          InstanceType: type as _InstanceType | undefined,
          InstanceMarketOptions: market,
        },
        zone,
        label: [type, market ? 'spot' : leeway?.onDemand && 'on demand', zone && `in ${zone}`]
          .filter(Boolean)
          .join(' '),
        isOffered: zone === undefined || (offerings[index]?.includes(zone) ?? true),
      })),
    ),
  )
  const offered = ways.filter(({ isOffered }) => isOffered)
  // If none is offered, the refusal of the first says why.
  return (offered.length > 0 ? offered : ways.slice(0, 1)).map((way): Choice => {
    let resolving: Promise<Resolved> | undefined
    return {
      ...way,
      insteadOf: way === ways[0] ? undefined : ways[0]?.label,
      resolve: () => (resolving ??= resolve(aws, way.request, way.zone)),
    }
  }) as [Choice, ...Choice[]]
}

interface Place {
  readonly zone: string | undefined
  /** One of the task's `subnets`. */
  readonly SubnetId?: string | undefined
}

async function placesToTry(aws: Aws, { request, leeway }: Blueprint, { first, only }: ZoneWish): Promise<Place[]> {
  if (!leeway?.subnets && !isUnplaced(request)) {
    const subnetId = subnetIdOf(request)
    return [
      { zone: subnetId ? (await findSubnet(aws, subnetId))?.AvailabilityZone : request.Placement?.AvailabilityZone },
    ]
  }
  // A mistyped one must not lie unnoticed until the day that it is needed.
  const named =
    leeway?.subnets?.map((id) => requireSubnet(aws, id, undefined)) ??
    leeway?.zones?.map((zone) => requireSubnet(aws, undefined, zone))
  const places = (await (named ? Promise.all(named) : defaultSubnets(aws))).map(({ AvailabilityZone, SubnetId }) => ({
    zone: AvailabilityZone,
    SubnetId: leeway?.subnets && SubnetId,
  }))
  const pinned = places.filter(({ zone }) => zone === only)
  if (pinned.length > 0) return pinned
  if (only && named) {
    throw new MusterError(`this instance's volume is in ${only}, where it may no longer be launched`, {
      hint: `A volume cannot leave its zone. Allow ${only} again, or delete the volume.`,
    })
  }
  const ordered = [...places.filter(({ zone }) => zone === first), ...places.filter(({ zone }) => zone !== first)]
  return ordered.length > 0 ? ordered : [{ zone: undefined }]
}

export const settledFor = ({ label, insteadOf }: Choice): string | undefined =>
  insteadOf && `Settled for ${label}, as there was no ${insteadOf} to be had`
