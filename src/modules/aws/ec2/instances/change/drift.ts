import type { Instance } from '@aws-sdk/client-ec2'
import { stateOf } from '../../../../../aws/ec2/instance.ts'
import { architectureOf } from '../../../../../aws/ec2/instance-types.ts'
import { pairBehind } from '../../../../../aws/ec2/key-pair.ts'
import type { Ec2 } from '../../../../../aws/ec2/service.ts'
import { isPlaceholder } from '../../../../../aws/placeholders.ts'
import { tagOf } from '../../../../../aws/tags.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import { type Blueprint, firstInterfaceOf, type Request, subnetIdsOf, typesOf } from '../blueprint.ts'
import { NOT_GIVEN, recordOf, recordOn } from '../launch/launch-record.ts'
import { type DiskDifference, diskDifferences } from './disk-drift.ts'

/** How an instance differs from its blueprint, in ways that only a flag acts on. */
export interface Drift {
  /** Each as in `type: t3.micro -> t3.small`. */
  readonly details: readonly string[]
  readonly hasOtherType: boolean
  readonly disks: readonly DiskDifference[]
  /** `--resize` mends all of it. */
  readonly isResizable: boolean
}

const difference = (what: string, found: string | undefined, allowed: readonly (string | undefined)[] = []) =>
  allowed.some(Boolean) && !allowed.includes(found) ? [`${what}: ${found ?? 'none'} -> ${allowed.join(' or ')}`] : []

export async function driftOf(aws: Aws, instance: Instance, blueprint: Blueprint): Promise<Drift> {
  if (isPlaceholder(instance.InstanceId)) return { details: [], hasOtherType: false, disks: [], isResizable: false }
  const { request, leeway } = blueprint
  const [found, wanted] = [recordOn(instance), recordOf(request)]
  // A newer image behind the same name is no difference.
  const image =
    request.ImageId === instance.ImageId ? instance.ImageId : (tagOf(instance, TAG.image) ?? instance.ImageId)
  const zones = leeway?.zones ?? [request.Placement?.AvailabilityZone]
  const markets = leeway?.onDemand ? [wanted.spot, NOT_GIVEN] : [wanted.spot]
  const type = difference('type', instance.InstanceType, typesOf(blueprint))
  const others = [
    ...difference('image', image, [request.ImageId]),
    ...difference('key', pairBehind(instance.KeyName), [pairBehind(request.KeyName)]),
    ...difference('subnet', instance.SubnetId, subnetIdsOf(blueprint)),
    ...difference('interface', primaryOf(instance)?.NetworkInterfaceId, [
      firstInterfaceOf(request)?.NetworkInterfaceId,
    ]),
    ...(found.public_ip === wanted.public_ip ? [] : publicAddressDifference(instance, request)),
    ...difference('zone', instance.Placement?.AvailabilityZone, zones),
    ...(found.user_data ? difference('user_data', textWith(found.user_data), [textWith(wanted.user_data)]) : []),
    ...(found.spot && !markets.includes(found.spot) ? [spotDifference(found.spot, wanted.spot)] : []),
  ]
  const disks = found.volumes && found.volumes !== wanted.volumes ? await diskDifferences(aws, instance, request) : []
  const canRetype = type.length === 0 || (await whyNotRetyped(aws.ec2, instance, typesOf(blueprint))) === undefined
  return {
    details: [...type, ...others, ...disks.map(({ detail }) => detail)],
    hasOtherType: type.length > 0,
    disks,
    isResizable: canRetype && others.length === 0 && disks.every(({ growth }) => growth),
  }
}

const primaryOf = ({ NetworkInterfaces }: Instance) =>
  NetworkInterfaces?.find(({ Attachment }) => Attachment?.DeviceIndex === 0)

/** Only a running instance with one interface shows whether EC2 gives it an address. */
function publicAddressDifference(instance: Instance, request: Request): string[] {
  if (stateOf(instance) !== 'running' || instance.NetworkInterfaces?.length !== 1) return []
  const wanted = firstInterfaceOf(request)?.AssociatePublicIpAddress
  if (wanted && !instance.PublicIpAddress) return ['public_ip: false -> true']
  return wanted === false && primaryOf(instance)?.Association?.IpOwnerId === 'amazon'
    ? ['public_ip: true -> false']
    : []
}

/** User data often holds secrets, and the old ones are not known to this run, so only its digest is shown. */
const textWith = (digest: string) => (digest === NOT_GIVEN ? 'none' : `text ${digest}`)

function spotDifference(found: string, wanted: string): string {
  const [was, is] = [found !== NOT_GIVEN, wanted !== NOT_GIVEN]
  return was && is ? `spot: price and terms ${found} -> ${wanted}` : `spot: ${was} -> ${is}`
}

/** Those of the types on which the instance's image runs. */
export async function fittingTypes(ec2: Ec2, { Architecture }: Instance, types: readonly string[]): Promise<string[]> {
  const architectures = await Promise.all(types.map((type) => architectureOf(ec2, type)))
  return types.filter((_, index) => (architectures[index] === 'arm64') === (Architecture?.startsWith('arm64') ?? false))
}

/** Why the instance can be given none of these types, as far as it shows that itself. */
export async function whyNotRetyped(
  ec2: Ec2,
  instance: Instance,
  types: readonly string[],
): Promise<string | undefined> {
  const isSpot = instance.InstanceLifecycle === 'spot' || (recordOn(instance).spot ?? NOT_GIVEN) !== NOT_GIVEN
  if (isSpot) return 'EC2 does not change the type of a spot instance'
  if (instance.RootDeviceType === 'instance-store') return 'its root is on instance store, so it cannot be stopped'
  if ((await fittingTypes(ec2, instance, types)).length > 0) return undefined
  return `its image is for ${instance.Architecture}, and ${types.join(' or ')} is not`
}
