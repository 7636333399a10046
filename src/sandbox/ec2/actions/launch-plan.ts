// Everything about a launch that can be refused, worked out before anything is made.

import type { BlockDeviceMapping, InstanceNetworkInterfaceSpecification, ResourceType } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { given, invalidCombination, invalidValue } from '../errors.ts'
import { architectureOf, zonesOffering } from '../instance-types.ts'
import type { Image, NetworkInterface, Subnet } from '../records.ts'
import type { Region } from '../region.ts'
import type { Request } from './handlers.ts'
import { profileOf } from './instance-profiles.ts'
import { checkDetached, type InterfacePlan } from './interfaces.ts'
import { keyPairNamed } from './key-pairs.ts'
import { withTemplate } from './launch-templates.ts'
import { defaultVpc, groupNamed, groupsIn, zoneOf } from './lookups.ts'
import { launchableImage } from './own-images.ts'
import { checkPlacementGroup } from './placement-groups.ts'
import { addressesIn, checkRoom } from './private-addresses.ts'
import { tagsFor } from './tags.ts'
import { planVolume } from './volumes.ts'

type Launch = Request<'RunInstances'>
export type LaunchPlan = ReturnType<typeof planLaunch>

const MOST_USER_DATA_BYTES = 16 * 1024

export function checkUserData(base64: string): void {
  if (!/^[A-Za-z0-9+/\s]*={0,2}\s*$/.test(base64) || base64.replace(/\s/g, '').length % 4) {
    throw invalidValue('Invalid BASE64 encoding of user data.')
  }
  if (Buffer.byteLength(base64, 'base64') > MOST_USER_DATA_BYTES) {
    throw invalidValue(`User data is limited to ${MOST_USER_DATA_BYTES} bytes`)
  }
}

function defaultSubnet(region: Region, zone: string | undefined): Subnet {
  const vpc = defaultVpc(region)
  const subnet = region.subnets
    .all()
    .find((each) => each.vpc === vpc && each.DefaultForAz && each.AvailabilityZone === (zone ?? each.AvailabilityZone))
  if (!subnet) throw new ApiError('MissingInput', `No default subnet was found in ${zone ?? vpc.id}. Specify a subnet.`)
  return subnet
}

/** The short form of a launch, as the one interface that it stands for. */
function interfaceSpecifications(region: Region, request: Launch): InstanceNetworkInterfaceSpecification[] {
  const { NetworkInterfaces = [], SubnetId, SecurityGroupIds = [], SecurityGroups = [], PrivateIpAddress } = request
  if (NetworkInterfaces.length === 0) {
    if (SubnetId && SecurityGroups.length) {
      throw invalidCombination('The parameter groupName cannot be used with the parameter subnet')
    }
    const Groups = [...SecurityGroupIds, ...SecurityGroups.map((name) => groupNamed(region, name).id)]
    return [{ DeviceIndex: 0, SubnetId, Groups, PrivateIpAddress }]
  }
  if (SubnetId || PrivateIpAddress || SecurityGroupIds.length || SecurityGroups.length) {
    throw invalidCombination(
      "Network interfaces and an instance's own subnet, address or groups may not be specified together",
    )
  }
  const indexes = new Set(NetworkInterfaces.map(({ DeviceIndex }) => given(DeviceIndex, 'DeviceIndex')))
  if (!indexes.has(0) || indexes.size < NetworkInterfaces.length) {
    throw invalidValue('Device indexes must differ, and one must be 0')
  }
  const madeAlone = NetworkInterfaces.length === 1 && !NetworkInterfaces[0]?.NetworkInterfaceId
  if (!madeAlone && NetworkInterfaces.some(({ AssociatePublicIpAddress }) => AssociatePublicIpAddress)) {
    throw invalidCombination('AssociatePublicIpAddress needs a launch with one new network interface')
  }
  return NetworkInterfaces.toSorted((a, b) => Number(a.DeviceIndex) - Number(b.DeviceIndex))
}

function planInterface(
  region: Region,
  specification: InstanceNetworkInterfaceSpecification,
  zone: string | undefined,
  count: number,
) {
  const { NetworkInterfaceId, SubnetId, Groups, Description, DeviceIndex } = specification
  const existing: NetworkInterface | undefined = NetworkInterfaceId
    ? region.interfaces.get(NetworkInterfaceId)
    : undefined
  const subnet = existing?.subnet ?? (SubnetId ? region.subnets.get(SubnetId) : defaultSubnet(region, zone))
  if (zone && zone !== subnet.AvailabilityZone) throw invalidValue(`The subnet '${subnet.id}' is not in ${zone}`)
  const plan: InterfacePlan = {
    ...{ subnet, Description, ...addressesIn(specification) },
    groups: groupsIn(region, subnet.vpc, Groups),
  }
  if (existing && count > 1) throw invalidCombination('An existing network interface serves one instance')
  if (existing) checkDetached(existing)
  else checkRoom(plan, count)
  const wantsPublicAddress =
    specification.AssociatePublicIpAddress ?? (!existing && subnet.MapPublicIpOnLaunch === true)
  return {
    ...plan,
    existing,
    wantsPublicAddress,
    DeviceIndex,
    DeleteOnTermination: specification.DeleteOnTermination ?? !existing,
  }
}

function planVolumes(region: Region, image: Image, mappings: readonly BlockDeviceMapping[] = []) {
  const devices = new Map(image.BlockDeviceMappings?.map(({ DeviceName = '', Ebs = {} }) => [DeviceName, Ebs]))
  if (new Set(mappings.map(({ DeviceName }) => DeviceName)).size < mappings.length) {
    throw new ApiError('InvalidBlockDeviceMapping', 'A device name is given twice')
  }
  for (const { DeviceName, Ebs, NoDevice } of mappings) {
    const name = given(DeviceName, 'DeviceName')
    if (NoDevice !== undefined) devices.delete(name)
    else if (Ebs) devices.set(name, { ...devices.get(name), ...Ebs })
  }
  return [...devices].map(([device, { DeleteOnTermination = true, VolumeSize, ...settings }]) => ({
    device,
    DeleteOnTermination,
    settings: planVolume(region, { ...settings, Size: VolumeSize }),
  }))
}

function planSpot({ InstanceMarketOptions, DisableApiTermination }: Launch) {
  if (InstanceMarketOptions?.MarketType !== 'spot') return undefined
  const {
    SpotInstanceType = 'one-time',
    InstanceInterruptionBehavior = 'terminate',
    MaxPrice,
  } = InstanceMarketOptions.SpotOptions ?? {}
  if (DisableApiTermination) throw invalidCombination('A spot instance cannot have termination protection')
  if ((SpotInstanceType === 'persistent') === (InstanceInterruptionBehavior === 'terminate')) {
    throw invalidCombination(
      `A ${SpotInstanceType} request cannot have the interruption behavior '${InstanceInterruptionBehavior}'`,
    )
  }
  return { Type: SpotInstanceType, InstanceInterruptionBehavior, SpotPrice: MaxPrice }
}

export function planLaunch(region: Region, sent: Launch, count: number) {
  const { request, templateTags } = withTemplate(region, sent)
  const { requiredTag } = region.world.faults
  const instanceTags = request.TagSpecifications?.find(({ ResourceType }) => ResourceType === 'instance')?.Tags
  if (requiredTag && !instanceTags?.some(({ Key }) => Key === requiredTag)) {
    throw new ApiError('UnauthorizedOperation', 'You are not authorized to perform this operation.', 403)
  }
  const image = launchableImage(region, given(request.ImageId, 'ImageId'))
  const type = request.InstanceType ?? 'm1.small'
  const architecture = architectureOf(type)
  if (!image.improvised && image.Architecture !== architecture) {
    throw invalidValue(
      `The architecture '${architecture}' of ${type} does not match the architecture '${image.Architecture}' of ${image.id}`,
    )
  }
  if (request.UserData) checkUserData(request.UserData)
  checkPlacementGroup(region, request.Placement?.GroupName)
  const spot = planSpot(request)
  const types: ResourceType[] = [
    'instance',
    'volume',
    'network-interface',
    ...(spot ? (['spot-instances-request'] as const) : []),
  ]
  const zone = zoneOf(region, request.Placement ?? {})
  const interfaces = interfaceSpecifications(region, request).map((each) => planInterface(region, each, zone, count))
  const placedIn = interfaces[0]?.subnet.AvailabilityZone ?? ''
  if (!zonesOffering(region, type).includes(placedIn)) {
    throw new ApiError('Unsupported', `The instance type ${type} is not offered in ${placedIn}.`)
  }
  return {
    request,
    image,
    type,
    architecture,
    spot,
    templateTags,
    tags: new Map(types.map((each) => [each, tagsFor(request, each, types)])),
    authorizedKey: request.KeyName ? keyPairNamed(region, request.KeyName).PublicKey : undefined,
    profile: request.IamInstanceProfile && profileOf(region, request.IamInstanceProfile),
    interfaces,
    volumes: planVolumes(region, image, request.BlockDeviceMappings),
  }
}
