import { BlockList, isIPv6 } from 'node:net'
import type { IpPermission, SecurityGroup } from '@aws-sdk/client-ec2'

/** False only where it is certain. A prefix list may hold any address. */
export function mayAdmit(groups: readonly SecurityGroup[], address: string, port: number): boolean {
  const family = (ip: string) => (isIPv6(ip) ? 'ipv6' : 'ipv4')
  function holdsAddress(range: string | undefined): boolean {
    const [network = '', prefix] = range?.split('/') ?? []
    const list = new BlockList()
    list.addSubnet(network, Number(prefix), family(network))
    return list.check(address, family(address))
  }
  const coversPort = ({ IpProtocol, FromPort = 0, ToPort = 65535 }: IpPermission) =>
    IpProtocol === '-1' || (/^(tcp|6)$/.test(IpProtocol ?? '') && FromPort <= port && port <= ToPort)
  return groups
    .flatMap(({ IpPermissions = [] }) => IpPermissions.filter(coversPort))
    .some(
      ({ IpRanges = [], Ipv6Ranges = [], PrefixListIds = [] }) =>
        PrefixListIds.length > 0 ||
        [...IpRanges.map(({ CidrIp }) => CidrIp), ...Ipv6Ranges.map(({ CidrIpv6 }) => CidrIpv6)].some(holdsAddress),
    )
}
