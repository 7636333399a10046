import type { NetworkInterface } from '../records.ts'
import type { Region } from '../region.ts'

export const publicAddressOf = ({ elasticAddress, automaticAddress }: NetworkInterface) =>
  elasticAddress?.PublicIp ?? automaticAddress

const dashed = (address: string) => address.replaceAll('.', '-')

const privateName = ({ name }: Region, address: string) =>
  `ip-${dashed(address)}.${name === 'us-east-1' ? 'ec2' : `${name}.compute`}.internal`

/** Under .localhost, where EC2 has amazonaws.com, so that it can never resolve to another machine. */
const publicName = ({ name }: Region, address: string) => `ec2-${dashed(address)}.${name}.compute.localhost`

export function interfaceView(region: Region, networkInterface: NetworkInterface) {
  const { PrivateIpAddress, elasticAddress, subnet, groups, Attachment, Tags = [] } = networkInterface
  const PublicIp = publicAddressOf(networkInterface)
  const PrivateDnsName = privateName(region, PrivateIpAddress)
  const Association =
    PublicIp === undefined
      ? undefined
      : {
          PublicIp,
          PublicDnsName: subnet.vpc.dnsHostnames ? publicName(region, PublicIp) : '',
          IpOwnerId: elasticAddress ? region.accountId : 'amazon',
          AllocationId: elasticAddress?.AllocationId,
          AssociationId: elasticAddress?.AssociationId,
        }
  return {
    ...networkInterface,
    Association,
    PrivateDnsName,
    PrivateIpAddresses: [
      { Primary: true, PrivateIpAddress, PrivateDnsName, Association },
      ...networkInterface.secondaryAddresses.map((each) => ({
        Primary: false,
        PrivateIpAddress: each,
        PrivateDnsName: privateName(region, each),
      })),
    ],
    Groups: groups.map(({ GroupId, GroupName }) => ({ GroupId, GroupName })),
    Status: Attachment ? ('in-use' as const) : ('available' as const),
    TagSet: Tags,
  }
}
