// Security groups as nftables rules for a VPC's router. They go by wires, since a machine can claim any address.
import type { Rule } from '../ec2/records.ts'
import { covers, isOpen, type Party, rulesOf, type Traffic } from './admission.ts'

/** By the names of their wires. */
export type Wired = ReadonlyMap<string, Party>

export interface Drop extends Traffic {
  readonly from: string
  readonly to: string
}

const TABLE = 'ip groups'
const PROTOCOL_NUMBERS: Record<string, number> = { tcp: 6, udp: 17 }

function matchOf({ IpProtocol, FromPort = -1, ToPort = -1 }: Rule): string {
  if (IpProtocol === '-1') return ''
  if (IpProtocol === 'tcp' || IpProtocol === 'udp') return `${IpProtocol} dport ${FromPort}-${ToPort}`
  if (IpProtocol === 'icmp' && FromPort >= 0) return `icmp type ${FromPort}${ToPort >= 0 ? ` icmp code ${ToPort}` : ''}`
  return `meta l4proto ${IpProtocol === 'icmpv6' ? 58 : IpProtocol}`
}

/** What may leave goes on to `arrive`, which asks the receiver's groups. */
const WAYS = {
  in: { peerSide: 'iifname', verdict: 'accept' },
  out: { peerSide: 'oifname', verdict: 'goto arrive' },
} as const

const chain = (name: string, rules: readonly string[]) => [`chain ${name} {`, ...rules, '}']

/** A chain for each group, and one for each wire that tries its groups. */
function chainsOf(direction: keyof typeof WAYS, wired: Wired): string[] {
  const { peerSide, verdict } = WAYS[direction]
  const groups = new Map([...wired.values()].flatMap(({ groups }) => groups.map((group) => [group.id, group])))
  const allowing = (rule: Rule) => {
    const peers = [...wired].flatMap(([wire, peer]) => (covers(rule, peer) ? `"${wire}"` : []))
    return peers.length > 0 ? `${peerSide} { ${peers.join(', ')} } ${matchOf(rule)} ${verdict}` : []
  }
  return [
    ...[...groups].flatMap(([id, group]) => chain(`${direction}_${id}`, rulesOf([group], direction).flatMap(allowing))),
    ...[...wired].flatMap(([wire, party]) =>
      chain(
        `${direction}_${wire}`,
        isOpen(party) ? [verdict] : [...party.groups.map(({ id }) => `jump ${direction}_${id}`), 'goto refuse'],
      ),
    ),
  ]
}

/** Replaces all rules in one step, and keeps the record of what was dropped. */
export function rulesetOf(wired: Wired): string {
  const wires = [...wired.keys()]
  return [
    `add table ${TABLE}`,
    `flush table ${TABLE}`,
    `table ${TABLE} {`,
    'set dropped { type ipv4_addr . ipv4_addr . inet_proto . inet_service; flags dynamic; size 256; }',
    ...chain('refuse', [
      'meta l4proto { tcp, udp } add @dropped { ip saddr . ip daddr . meta l4proto . th dport }',
      'drop',
    ]),
    ...chainsOf('in', wired),
    ...chain('arrive', [...wires.map((wire) => `oifname "${wire}" goto in_${wire}`), 'drop']),
    ...chainsOf('out', wired),
    ...chain('forward', [
      'type filter hook forward priority 0; policy drop;',
      'ct state established,related accept',
      'ct state invalid drop',
      ...wires.map((wire) => `iifname "${wire}" goto out_${wire}`),
    ]),
    '}\n',
  ].join('\n')
}

export const LIST_DROPS = `list set ${TABLE} dropped`

export const forgetting = (drops: readonly Drop[]) =>
  `delete element ${TABLE} dropped { ${drops.map(({ from, to, protocol, port }) => [from, to, PROTOCOL_NUMBERS[protocol], port].join(' . ')).join(', ')} }`

interface Listing {
  nftables: { set?: { elem?: { concat: [from: string, to: string, protocol: string | number, port: number] }[] } }[]
}

export function dropsIn(listing: string): Drop[] {
  const { nftables }: Listing = JSON.parse(listing)
  return nftables
    .flatMap(({ set }) => set?.elem ?? [])
    .map(({ concat: [from, to, protocol, port] }) => ({
      from,
      to,
      protocol: protocol === 'udp' || protocol === PROTOCOL_NUMBERS.udp ? 'udp' : 'tcp',
      port,
    }))
}
