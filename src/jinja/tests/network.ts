// The address tests of the ansible.utils collection.
import type { Value } from '../../core/value.ts'
import { type Network, parseNetwork } from '../network/network.ts'
import { isLoopback, isMulticast, isPrivate } from '../network/queries.ts'
import { asList } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

/** A network must be written by its first address: 10.0.0.1/24 is neither an address nor a network. */
function strictNetwork(value: Value): Network | undefined {
  const network = typeof value === 'string' && /^\d+$/.test(value) ? undefined : parseNetwork(value)
  return network?.address === network?.first ? network : undefined
}

const onNetwork = (test: (network: Network) => boolean) =>
  bare((value: Value) => {
    const network = strictNetwork(value)
    return network !== undefined && test(network)
  })

const onAddress = (test: (network: Network) => boolean) =>
  bare((value: Value, call) => !(typeof value === 'string' && value.includes('/')) && onNetwork(test)(value, call))

function isInside(inner: Value, outer: Value): boolean {
  const network = strictNetwork(inner)
  return network !== undefined && strictNetwork(outer)?.contains(network) === true
}

export const NETWORK_TESTS: Routines = {
  ip: onNetwork(() => true),
  ipv4: onNetwork(({ version }) => version === 4),
  ipv6: onNetwork(({ version }) => version === 6),
  ip_address: onAddress(() => true),
  ipv4_address: onAddress(({ version }) => version === 4),
  ipv6_address: onAddress(({ version }) => version === 6),
  loopback: onAddress(isLoopback),
  multicast: onAddress(isMulticast),
  private: onAddress((address) => isPrivate(address) && !address.isWithin('100.64.0.0/10')),
  public: onAddress((address) => !isPrivate(address)),
  in_network: takes('network', isInside),
  subnet_of: takes('network', isInside),
  supernet_of: takes('network', (value, inner) => isInside(inner, value)),
  in_any_network: takes('networks', (value, networks) => asList(networks).some((network) => isInside(value, network))),
  in_one_network: takes(
    'networks',
    (value, networks) => asList(networks).filter((network) => isInside(value, network)).length === 1,
  ),
}
