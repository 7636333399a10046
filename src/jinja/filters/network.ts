// The address filters of the ansible.utils collection.
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { toText, truthy } from '../../python/text.ts'
import { type Network, parseNetwork } from '../network/network.ts'
import { nthAddress, queryNamed, usableAt } from '../network/queries.ts'
import { asList, oneOf, wrongType } from '../runtime/convert.ts'
import { bare, type Routine, type Routines, takes } from '../runtime/routine.ts'
import { defined } from '../runtime/undefined.ts'
import { parseInteger } from './numbers.ts'

function asNetwork(value: Value): Network {
  const network = parseNetwork(value)
  if (network) return network
  throw new MusterError(`"${toText(value)}" is not an IP address or network`)
}

const whole = (value: Value) => BigInt(parseInteger(toText(value)) ?? wrongType('an integer', value))

function answer(value: Value, query: string, version?: 4 | 6): Value {
  const network = parseNetwork(defined(value))
  if (!network || (version && network.version !== version)) return false
  return queryNamed(query)(network, toText(value).includes('/') ? network.cidr() : network.text()) ?? null
}

function addressFilter(version?: 4 | 6): Routine {
  return takes('query?', (value, query = '') => {
    if (Array.isArray(value)) return value.map((item) => answer(item, toText(query), version)).filter(truthy)
    return value === null || value instanceof Map
      ? wrongType('an address or a list', value)
      : answer(value, toText(query), version)
  })
}

/** Of a network, its parts of a given prefix; of an address, the networks around it from that prefix inwards. */
function subnet(network: Network, query: string, index: bigint | undefined): Value {
  if (!/^\d+$/.test(query)) {
    const outer = asNetwork(query)
    if (outer.contains(network)) return String((network.first - outer.first) / network.size + 1n)
    throw new MusterError(`${network.cidr()} is not inside ${query}`)
  }
  const prefix = Number(query)
  const around = (length: number) =>
    network.with(network.address, length).cidr(network.with(network.address, length).first)
  if (prefix > network.bits || (network.size > 1n && prefix < network.prefix && index === undefined)) {
    throw new MusterError(`${network.cidr()} has no subnets of /${prefix}`)
  }
  if (network.size === 1n) {
    const length = Number(index ?? 0) + (index !== undefined && index < 0n ? network.bits : prefix)
    return length >= prefix && length < Math.max(network.bits, prefix + 1) && around(length)
  }
  if (prefix < network.prefix) return around(prefix)
  const part = network.with(network.first, prefix)
  const start = nthAddress(network, (index ?? 0n) * part.size)
  return index === undefined ? String(network.size / part.size) : start !== undefined && part.cidr(start)
}

function merged(networks: readonly Network[]): string[] {
  const kept: Network[] = []
  for (let next of networks.toSorted((a, b) => a.bits - b.bits || Number(a.first - b.first) || a.prefix - b.prefix)) {
    if (kept.at(-1)?.contains(next)) continue
    for (let last = kept.at(-1); last?.prefix === next.prefix; last = kept.at(-1)) {
      const both = last.with(last.first, Math.max(0, last.prefix - 1))
      if (!both.contains(next)) break
      next = both
      kept.pop()
    }
    kept.push(next)
  }
  return kept.map((network) => network.cidr(network.first))
}

function span([first, ...others]: readonly Network[]): Value {
  if (!first) return null
  for (let { prefix } = first; prefix >= 0; prefix--) {
    const outer = first.with(first.address, prefix)
    if (others.every((other) => outer.contains(other))) return outer.cidr(outer.first)
  }
  throw new MusterError('IPv4 and IPv6 networks have no common span')
}

const wrapped = (value: Value) => (parseNetwork(value) ? answer(value, 'wrap') : value)

function ifNetwork(value: Value, work: (network: Network) => Value | undefined): Value {
  const network = parseNetwork(value)
  return network ? (work(network) ?? null) : false
}

export const NETWORK_FILTERS: Routines = {
  ipaddr: addressFilter(),
  ipv4: addressFilter(4),
  ipv6: addressFilter(6),
  ipwrap: bare((value) => (Array.isArray(value) ? value.map(wrapped) : wrapped(value))),
  ipmath: takes('amount', (value, amount) => {
    const network = asNetwork(value)
    const address = network.address + whole(amount)
    if (address >> BigInt(network.bits) === 0n) return network.text(address)
    throw new MusterError(`no address is ${amount} away from ${value}`)
  }),
  ipsubnet: takes('query? index?', (value, query = '', index) =>
    ifNetwork(value, (network) =>
      query === ''
        ? network.cidr(network.first)
        : subnet(network, toText(query), index === undefined ? index : whole(index)),
    ),
  ),
  nthhost: takes('query', (value, index) =>
    ifNetwork(value, (network) => {
      const address = nthAddress(network, whole(index))
      return address !== undefined && network.text(address)
    }),
  ),
  next_nth_usable: takes('offset', (value, steps) => ifNetwork(value, (network) => usableAt(network, whole(steps)))),
  previous_nth_usable: takes('offset', (value, steps) =>
    ifNetwork(value, (network) => usableAt(network, -whole(steps))),
  ),
  network_in_network: takes('test', (value, other) => asNetwork(value).contains(asNetwork(other))),
  network_in_usable: takes('test', (value, other) => {
    const [outer, inner] = [asNetwork(value), asNetwork(other)]
    const [first, last] = outer.usable ?? [outer.first, outer.last]
    return outer.contains(inner) && inner.first >= first && inner.last <= last
  }),
  reduce_on_network: takes('network', (value, network) =>
    asList(value).filter((item) => asNetwork(network).contains(asNetwork(item))),
  ),
  cidr_merge: takes('action?', (value, action = 'merge') => {
    const networks = asList(value).map(asNetwork)
    return oneOf('action', action, ['merge', 'span']) === 'merge' ? merged(networks) : span(networks)
  }),
}
