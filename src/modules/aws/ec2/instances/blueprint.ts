import type { BlockDeviceMapping, RunInstancesRequest, Subnet } from '@aws-sdk/client-ec2'
import { images } from '../../../../aws/ec2/image.ts'
import { findImage, IMAGE_NAMES } from '../../../../aws/ec2/image-names.ts'
import { type Architecture, architectureOf } from '../../../../aws/ec2/instance-types.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import type { Tags } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Aws } from '../../aws-module.ts'
import { findNamed } from '../../named.ts'
import { groupIds, requireSubnet } from './lookups.ts'

export interface Request extends Omit<RunInstancesRequest, 'MinCount' | 'MaxCount' | 'TagSpecifications'> {
  /** A public key to launch with, in place of the pair's. */
  readonly standInKey?: string | undefined
}

/** What a task says its instances should be like, whichever module it uses. */
export interface Blueprint {
  /** In EC2's terms, except that groups and the image may be names, a device may be `root`, and user data is plain. */
  readonly request: Request
  readonly tags: Tags | undefined
  readonly purgeTags: boolean
  readonly sourceDestCheck: boolean | undefined
  readonly leeway?: Leeway | undefined
  /** Left as it is if not given. */
  readonly protect?: boolean | undefined
  /** The task has a parameter for an image, whose value came out empty. */
  readonly hasBlankImage?: boolean | undefined
}

/** What a launch may settle for. The request has the first of each. */
export interface Leeway {
  readonly types: readonly string[]
  readonly zones: readonly string[] | undefined
  readonly subnets?: readonly string[] | undefined
  readonly onDemand: boolean
  readonly minCount: number | undefined
}

/** A request that EC2 takes, and what follows from it. */
export interface Resolved {
  readonly request: Request
  readonly subnet: Subnet | undefined
  readonly getsPublicAddress: boolean
  /** Only in check mode, where no instance will tell. */
  readonly architecture: Architecture | undefined
}

const MOST_USER_DATA = 16 * 1024

export const canLaunch = ({ request }: Blueprint): boolean => Boolean(request.ImageId || request.LaunchTemplate)

export const subnetIdOf = ({ SubnetId, NetworkInterfaces }: Request): string | undefined =>
  NetworkInterfaces?.[0]?.SubnetId || SubnetId

/** Any of these will do. None if the task names no subnet. */
export const subnetIdsOf = ({ request, leeway }: Blueprint): readonly string[] | undefined =>
  leeway?.subnets ?? (subnetIdOf(request) ? [subnetIdOf(request) ?? ''] : undefined)

export const firstInterfaceOf = ({ NetworkInterfaces }: Request) =>
  NetworkInterfaces?.find(({ DeviceIndex }) => DeviceIndex === 0)

export const groupsOf = ({ SecurityGroupIds, NetworkInterfaces }: Request): string[] =>
  [...(NetworkInterfaces?.[0]?.Groups ?? []), ...(SecurityGroupIds ?? [])].filter(Boolean)

export const typesOf = ({ request, leeway }: Blueprint): readonly string[] =>
  leeway?.types ?? (request.InstanceType ? [request.InstanceType] : [])

/** The addresses and interfaces that the request names, which only one instance can have at a time. */
export const exclusivesOf = ({ NetworkInterfaces = [] }: Request): string[] =>
  NetworkInterfaces.flatMap((each) => [
    each.NetworkInterfaceId,
    each.PrivateIpAddress,
    ...(each.PrivateIpAddresses ?? []).map(({ PrivateIpAddress }) => PrivateIpAddress),
    ...(each.Ipv6Addresses ?? []).map(({ Ipv6Address }) => Ipv6Address),
  ]).flatMap((each) => each || [])

/** Nothing in the request ties it to a zone. */
export function isUnplaced(request: Request): boolean {
  const { AvailabilityZone, GroupName, HostId } = request.Placement ?? {}
  const ties = [subnetIdOf(request), AvailabilityZone, GroupName, HostId, request.LaunchTemplate]
  return !ties.some(Boolean) && exclusivesOf(request).length === 0
}

/** `zone` is for a request that names neither a zone nor a subnet. */
export async function resolve(aws: Aws, given: Request, zone?: string): Promise<Resolved> {
  const [{ network, subnet }, image] = await Promise.all([resolveNetwork(aws, given, zone), resolveImage(aws, given)])
  const request = { ...given, ...network, ...image, UserData: encodeUserData(given.UserData) }
  const interfaces = request.NetworkInterfaces ?? []
  const mapped = interfaces.length <= 1 && subnet?.MapPublicIpOnLaunch === true
  const type = aws.task.check ? request.InstanceType : undefined
  const architecture = type && (await architectureOf(aws.ec2, type))
  return { request, subnet, architecture, getsPublicAddress: interfaces[0]?.AssociatePublicIpAddress ?? mapped }
}

async function resolveNetwork(
  aws: Aws,
  request: Request,
  zone?: string,
): Promise<{ network: Request; subnet?: Subnet }> {
  const { NetworkInterfaces: interfaces, LaunchTemplate, Placement } = request
  const subnetId = subnetIdOf(request)
  const placedOtherwise = interfaces?.[0]?.NetworkInterfaceId || (LaunchTemplate && !subnetId)
  const subnet = placedOtherwise ? undefined : await requireSubnet(aws, subnetId, Placement?.AvailabilityZone ?? zone)
  const ids = async (groups: string[]) =>
    groups.length > 0 ? groupIds(aws, [...new Set(groups)], subnet?.VpcId) : undefined
  if (!interfaces) {
    return { subnet, network: { SubnetId: subnet?.SubnetId, SecurityGroupIds: await ids(groupsOf(request)) } }
  }
  // Once there is an interface, EC2 wants the subnet and the groups inside it.
  const NetworkInterfaces = await Promise.all(
    interfaces.map(async (each, index) =>
      each.NetworkInterfaceId
        ? each
        : {
            ...each,
            SubnetId: each.SubnetId || subnet?.SubnetId,
            Groups: await ids(index === 0 ? groupsOf(request) : (each.Groups ?? [])),
          },
    ),
  )
  return { subnet, network: { NetworkInterfaces, SubnetId: undefined, SecurityGroupIds: undefined } }
}

async function resolveImage(aws: Aws, { ImageId = '', InstanceType, BlockDeviceMappings }: Request): Promise<Request> {
  const isRoot = ({ DeviceName }: BlockDeviceMapping) => DeviceName === 'root'
  if (!IMAGE_NAMES.has(ImageId) && !BlockDeviceMappings?.some(isRoot)) return {}
  const image = isPlaceholder(ImageId)
    ? await findNamed(aws, images, ImageId)
    : await findImage(aws.ec2, ImageId, InstanceType)
  if (!image) throw new MusterError(`there is no image ${ImageId} in ${aws.ec2.region}`)
  const DeviceName = image.RootDeviceName
  const imageSize = image.BlockDeviceMappings?.find((each) => each.DeviceName === DeviceName)?.Ebs?.VolumeSize
  const asRoot = ({ Ebs }: BlockDeviceMapping) => ({
    DeviceName,
    Ebs: { ...Ebs, VolumeSize: Ebs?.VolumeSize ?? imageSize },
  })
  return {
    ImageId: image.ImageId,
    BlockDeviceMappings: BlockDeviceMappings?.map((each) => (isRoot(each) ? asRoot(each) : each)),
  }
}

function encodeUserData(text: string | undefined): string | undefined {
  if (!text) return undefined
  if (Buffer.byteLength(text) <= MOST_USER_DATA) return Buffer.from(text).toString('base64')
  throw new MusterError(`user_data is ${Buffer.byteLength(text)} bytes, and EC2 takes ${MOST_USER_DATA}`, {
    hint: 'Move the work into a play.',
  })
}
