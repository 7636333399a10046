import type { Instance } from '@aws-sdk/client-ec2'

export const regionOf = ({ Placement }: Instance) => Placement?.AvailabilityZone?.replace(/[a-z]$/, '')

/** What the metadata service would say of an instance, by path, as far as EC2's description of it tells. */
export function metadataOf(instance: Instance): Map<string, string> {
  const zone = instance.Placement?.AvailabilityZone
  const identity = {
    instanceId: instance.InstanceId,
    imageId: instance.ImageId,
    instanceType: instance.InstanceType,
    architecture: instance.Architecture,
    privateIp: instance.PrivateIpAddress,
    availabilityZone: zone,
    region: regionOf(instance),
  }
  const described = Object.entries({
    'ami-id': instance.ImageId,
    'ami-launch-index': instance.AmiLaunchIndex?.toString(),
    'instance-id': instance.InstanceId,
    'instance-type': instance.InstanceType,
    hostname: instance.PrivateDnsName,
    'local-hostname': instance.PrivateDnsName,
    'local-ipv4': instance.PrivateIpAddress,
    'public-hostname': instance.PublicDnsName,
    'public-ipv4': instance.PublicIpAddress,
    mac: instance.NetworkInterfaces?.[0]?.MacAddress,
    'placement/availability-zone': zone,
    'security-groups': instance.SecurityGroups?.map(({ GroupName }) => GroupName).join('\n'),
  })
  return new Map([
    ...described.flatMap(([path, value]) => (value ? [[`meta-data/${path}`, value] as const] : [])),
    ['dynamic/instance-identity/document', JSON.stringify(identity)],
  ])
}
