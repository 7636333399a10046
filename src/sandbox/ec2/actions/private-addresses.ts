// The addresses that an interface has from its subnet.
import { isIPv4 } from 'node:net'
import type { InstanceNetworkInterfaceSpecification } from '@aws-sdk/client-ec2'
import ipaddr from 'ipaddr.js'
import { ApiError } from '../../api/api-error.ts'
import { addressNumber, addressText, contains, parseBlock } from '../cidr.ts'
import { invalidCombination, invalidValue } from '../errors.ts'
import type { NetworkInterface, Subnet } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'
import { freeAddresses, ipv6BlockOf } from './subnets.ts'

export interface WantedAddresses {
  readonly subnet: Subnet
  /** The primary one. */
  readonly address: string | undefined
  readonly secondary?: readonly string[]
  /** So many more, of the subnet's choosing. */
  readonly secondaryCount?: number | undefined
  readonly ipv6?: readonly string[]
  readonly ipv6Count?: number | undefined
}

type Specification = Pick<
  InstanceNetworkInterfaceSpecification,
  'PrivateIpAddress' | 'PrivateIpAddresses' | 'SecondaryPrivateIpAddressCount' | 'Ipv6Addresses' | 'Ipv6AddressCount'
>

export function addressesIn(request: Specification): Omit<WantedAddresses, 'subnet'> {
  const { PrivateIpAddress, PrivateIpAddresses = [], Ipv6Addresses = [] } = request
  const those = (arePrimary: boolean) =>
    PrivateIpAddresses.flatMap(({ Primary = false, PrivateIpAddress = '' }) =>
      Primary === arePrimary ? PrivateIpAddress : [],
    )
  const [address, second] = new Set([...(PrivateIpAddress ? [PrivateIpAddress] : []), ...those(true)])
  if (second) throw invalidValue('Only one private address can be the primary one')
  return {
    address,
    secondary: those(false),
    secondaryCount: request.SecondaryPrivateIpAddressCount,
    ipv6: Ipv6Addresses.map(({ Ipv6Address = '' }) => Ipv6Address),
    ipv6Count: request.Ipv6AddressCount,
  }
}

function checkUsable(subnet: Subnet, address: string): void {
  const { first, size } = parseBlock(subnet.CidrBlock)
  const offset = isIPv4(address) ? addressNumber(address) - first : -1
  if (offset < 4 || offset >= size - 1) throw invalidValue(`Address ${address} is not a usable address of ${subnet.id}`)
}

const addressInUse = (address: string) => new ApiError('InvalidIPAddress.InUse', `Address ${address} is in use.`)

function checkFree(subnet: Subnet, count: number): void {
  if (freeAddresses(subnet) >= count) return
  throw new ApiError(
    'InsufficientFreeAddressesInSubnet',
    `There are not enough free addresses in subnet '${subnet.id}'`,
  )
}

/** Fails unless `count` interfaces can have such addresses. */
export function checkRoom(wanted: WantedAddresses, count: number): void {
  const { subnet, address, secondary = [], secondaryCount = 0, ipv6 = [], ipv6Count } = wanted
  checkFree(subnet, count * (1 + secondary.length + secondaryCount))
  for (const each of address ? [address, ...secondary] : secondary) {
    checkUsable(subnet, each)
    if (count > 1 || subnet.addressesInUse.has(each)) throw addressInUse(each)
  }
  const block = ipv6BlockOf(subnet)?.Ipv6CidrBlock
  if (!block && (ipv6Count || ipv6.length > 0)) throw invalidValue(`The subnet ${subnet.id} has no IPv6 block`)
  for (const each of ipv6) {
    const fits = ipaddr.IPv6.isValid(each) && contains(block ?? '', `${each}/128`)
    if (!fits) throw invalidValue(`Address ${each} is not an address of ${subnet.id}`)
    if (count > 1) throw addressInUse(each)
  }
}

function takeNext({ world }: Region, { CidrBlock, addressesInUse }: Subnet): string {
  const { first, size } = parseBlock(CidrBlock)
  for (let offset = world.nextOffsetIn.get(CidrBlock) ?? 0; ; offset++) {
    const address = addressText(first + 4 + (offset % (size - 5)))
    if (addressesInUse.has(address)) continue
    world.nextOffsetIn.set(CidrBlock, offset + 1)
    addressesInUse.add(address)
    return address
  }
}

function takeNextIpv6({ world }: Region, block: string): string {
  const offset = (world.nextOffsetIn.get(block) ?? 0x1000) + 1
  world.nextOffsetIn.set(block, offset)
  return new ipaddr.IPv6(ipaddr.IPv6.parseCIDR(block)[0].parts.with(7, offset & 0xffff)).toRFC5952String()
}

export function takeAddresses(region: Region, wanted: WantedAddresses) {
  const { subnet, secondary = [], secondaryCount = 0, ipv6 = [] } = wanted
  for (const each of wanted.address ? [wanted.address, ...secondary] : secondary) subnet.addressesInUse.add(each)
  const { ipv6Count = subnet.AssignIpv6AddressOnCreation && ipv6.length === 0 ? 1 : 0 } = wanted
  const block = ipv6BlockOf(subnet)?.Ipv6CidrBlock
  const chosen = block ? Array.from({ length: ipv6Count }, () => takeNextIpv6(region, block)) : []
  return {
    address: wanted.address ?? takeNext(region, subnet),
    secondaryAddresses: [...secondary, ...Array.from({ length: secondaryCount }, () => takeNext(region, subnet))],
    Ipv6Addresses: [...ipv6, ...chosen].map((Ipv6Address) => ({ Ipv6Address })),
  }
}

function release(holder: NetworkInterface, addresses: readonly string[]): void {
  for (const each of holder.secondaryAddresses) if (addresses.includes(each)) holder.subnet.addressesInUse.delete(each)
  holder.secondaryAddresses = holder.secondaryAddresses.filter((each) => !addresses.includes(each))
}

export const privateAddressActions = {
  AssignPrivateIpAddresses(region, request) {
    const { PrivateIpAddresses: named = [], SecondaryPrivateIpAddressCount: count = 0, AllowReassignment } = request
    const target = region.interfaces.get(request.NetworkInterfaceId)
    const { subnet } = target
    if (named.length > 0 === count > 0) throw invalidCombination('Give either addresses or a count')
    const neighbours = region.interfaces.all().filter((each) => each.subnet === subnet)
    const movable = neighbours.flatMap((each) => (AllowReassignment || each === target ? each.secondaryAddresses : []))
    checkFree(subnet, count)
    for (const each of named) {
      checkUsable(subnet, each)
      if (subnet.addressesInUse.has(each) && !movable.includes(each)) throw addressInUse(each)
    }
    for (const holder of neighbours) release(holder, named)
    for (const each of named) subnet.addressesInUse.add(each)
    const assigned = [...named, ...Array.from({ length: count }, () => takeNext(region, subnet))]
    target.secondaryAddresses.push(...assigned)
    return {
      NetworkInterfaceId: target.id,
      AssignedPrivateIpAddresses: assigned.map((PrivateIpAddress) => ({ PrivateIpAddress })),
    }
  },

  UnassignPrivateIpAddresses(region, { NetworkInterfaceId, PrivateIpAddresses = [] }) {
    const holder = region.interfaces.get(NetworkInterfaceId)
    const other = PrivateIpAddresses.find((each) => !holder.secondaryAddresses.includes(each))
    if (other) throw invalidValue(`${other} is not a secondary address of ${holder.id}`)
    release(holder, PrivateIpAddresses)
  },
} satisfies Handlers
