import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Value } from '../../core/value.ts'
import { integer } from '../../python/objects.ts'
import { Network, parseNetwork } from './network.ts'

/** `written` is the address as it was given, tidied. No answer is None. */
type Query = (network: Network, written: string) => Value | undefined

export const isLoopback = (network: Network) => network.isWithin('127.0.0.0/8', '::1')
export const isMulticast = (network: Network) => network.isWithin('224.0.0.0/4', 'ff00::/8')
const isLinkLocal = (network: Network) => network.isWithin('169.254.0.0/16', 'fe80::/10')

/** Not reachable from the whole internet, by IANA's registries of special addresses. */
export const isPrivate = (network: Network) =>
  isLoopback(network) ||
  isLinkLocal(network) ||
  network.isWithin(
    '0.0.0.0/8',
    '10.0.0.0/8',
    '100.64.0.0/10',
    '172.16.0.0/12',
    '192.0.0.0/24',
    '192.0.2.0/24',
    '192.168.0.0/16',
  ) ||
  network.isWithin('198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24', '240.0.0.0/4') ||
  network.isWithin('::', '::ffff:0:0/96', '100::/64', '2001::/23', '2001:db8::/32', 'fc00::/7')

/** Not merely the name of its network. */
const isHost = ({ size, address, first }: Network) => size <= 2n || address !== first
const keeping =
  (test: (network: Network) => boolean): Query =>
  (network, written) =>
    test(network) ? written : undefined

function withUsable(answer: (network: Network, first: bigint, last: bigint) => Value | undefined): Query {
  return (network, written) => {
    if (!written.includes('/')) {
      throw new MusterError(`${written} is an address, not a network`, { hint: 'Give its prefix too, as in /24.' })
    }
    return network.usable && answer(network, ...network.usable)
  }
}

/** The address `steps` away, if a host may have it. */
export function usableAt(network: Network, steps: bigint): string | undefined {
  const [first = 1n, last = 0n] = network.usable ?? []
  const address = network.address + steps
  return address >= first && address <= last ? network.text(address) : undefined
}

function reverseName(network: Network): string {
  if (network.version === 4) return `${network.text().split('.').reverse().join('.')}.in-addr.arpa.`
  return `${[...network.address.toString(16).padStart(32, '0')].reverse().join('.')}.ip6.arpa.`
}

function peer(network: Network): string {
  const [first, last] = network.size <= 4n ? (network.usable ?? []) : []
  if (network.address === first || network.address === last) {
    return network.text(network.address === first ? last : first)
  }
  throw new MusterError(`${network.cidr()} is not one end of a point-to-point link`)
}

const address: Query = (network) => (isHost(network) ? network.text() : undefined)
const addressWithPrefix: Query = (network) => isHost(network) && network.cidr()
const hostMask: Query = (network) => network.text(network.size - 1n)
const networkAddress: Query = (network) => network.text(network.first)
const subnet: Query = (network) => network.cidr(network.first)
const toVersion4: Query = (network, written) => {
  if (network.version === 4) return written
  const isMapped = network.address >> 32n === 0xffffn && network.prefix >= 96
  return isMapped && new Network(32, network.address & 0xffffffffn, network.prefix - 96).cidr()
}
const toVersion6: Query = (network, written) =>
  network.version === 6 ? written : new Network(128, (0xffffn << 32n) | network.address, network.prefix + 96).cidr()

const QUERIES: Readonly<Record<string, Query>> = {
  '': (_, written) => written,
  bool: () => true,
  address,
  ip: address,
  'address/prefix': addressWithPrefix,
  'host/prefix': addressWithPrefix,
  gateway: addressWithPrefix,
  host: (network) => (isHost(network) ? network.cidr() : undefined),
  'ip/prefix': (network) => (network.size > 1n && isHost(network) ? network.cidr() : undefined),
  ip_netmask: (network) =>
    network.size > 1n && isHost(network) ? `${network.text()} ${network.text(network.mask)}` : undefined,
  cidr: (network) => network.cidr(),
  prefix: ({ prefix }) => prefix,
  netmask: (network) => network.text(network.mask),
  hostmask: hostMask,
  wildcard: hostMask,
  network: networkAddress,
  network_id: networkAddress,
  network_netmask: (network) => `${network.text(network.first)} ${network.text(network.mask)}`,
  network_wildcard: (network) => `${network.text(network.first)} ${network.text(network.size - 1n)}`,
  subnet,
  'network/prefix': subnet,
  net: (network) => (network.size > 1n && network.address === network.first ? network.cidr() : undefined),
  broadcast: (network) => (network.size > 2n ? network.text(network.last) : undefined),
  size: ({ size }) => integer(size),
  size_usable: ({ usable }) => (usable ? integer(usable[1] - usable[0] + 1n) : 0),
  first_usable: withUsable((network, first) => network.text(first)),
  last_usable: withUsable((network, _, last) => network.text(last)),
  range_usable: withUsable((network, first, last) => `${network.text(first)}-${network.text(last)}`),
  next_usable: withUsable((network) => usableAt(network, 1n)),
  previous_usable: withUsable((network) => usableAt(network, -1n)),
  peer,
  int: (network, written) =>
    written.includes('/') ? `${network.address}/${network.prefix}` : integer(network.address),
  version: ({ version }) => version,
  type: ({ size, address, first }) => (size > 1n && address === first ? 'network' : 'address'),
  revdns: reverseName,
  wrap: (network, written) => (network.version === 6 ? written.replace(/^[^/]*/, '[$&]') : written),
  ipv4: toVersion4,
  v4: toVersion4,
  ipv6: toVersion6,
  v6: toVersion6,
  private: keeping(isPrivate),
  public: keeping((network) => !isPrivate(network) && !isMulticast(network)),
  loopback: keeping(isLoopback),
  multicast: keeping(isMulticast),
  unicast: keeping((network) => !isMulticast(network)),
  'link-local': keeping(isLinkLocal),
}

/** The address at an index of the network, counting back from its end if negative. */
export function nthAddress({ first, size }: Network, index: bigint): bigint | undefined {
  return index >= -size && index < size ? first + ((index + size) % size) : undefined
}

/** A query is a name, an index, or a network that the address must lie in. */
export function queryNamed(name: string): Query {
  const named = entryOf(QUERIES, name)
  if (named) return named
  if (/^-?\d+$/.test(name)) {
    return (network, written) => {
      const found = nthAddress(network, BigInt(name))
      return network.size === 1n ? written : found !== undefined && network.cidr(found)
    }
  }
  const range = parseNetwork(name)
  if (range) return keeping((network) => range.contains(network))
  throw new MusterError(`unknown address query "${name}"`, { hint: didYouMean(name, Object.keys(QUERIES)) })
}
