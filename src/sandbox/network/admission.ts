// What security groups let through, and why they do not.
import { contains } from '../ec2/cidr.ts'
import type { Rule } from '../ec2/records.ts'
import type { Incident } from '../protocol.ts'

/** An instance or a load balancer. */
export interface Party {
  readonly name: string
  /** Every address that a rule's range may know it by. */
  readonly addresses: readonly string[]
  readonly groups: readonly Group[]
}

export interface Group {
  readonly id: string
  readonly name: string
  /** The sandbox cannot know the rules that it has in the real account. */
  readonly isPretended: boolean
  readonly rules: readonly Rule[]
}

/** The controller counts as coming from any range. */
export type Peer = Party | 'controller'

export interface Traffic {
  readonly protocol: string
  readonly port: number
}

export const isOpen = ({ groups }: Party) => groups.length === 0 || groups.some(({ isPretended }) => isPretended)

export const rulesOf = (groups: readonly Group[], direction: 'in' | 'out') =>
  groups.flatMap(({ rules }) => rules).filter(({ IsEgress }) => IsEgress === (direction === 'out'))

export function covers({ ReferencedGroupInfo, CidrIpv4 }: Rule, peer: Peer): boolean {
  if (peer === 'controller') return !ReferencedGroupInfo
  if (CidrIpv4) return peer.addresses.some((address) => contains(CidrIpv4, `${address}/32`))
  return peer.groups.some(({ id }) => id === ReferencedGroupInfo?.GroupId)
}

const carries = ({ IpProtocol, FromPort = 0, ToPort = 0 }: Rule, { protocol, port }: Traffic) =>
  IpProtocol === '-1' || (IpProtocol === protocol && FromPort <= port && port <= ToPort)

const lets = (party: Party, direction: 'in' | 'out', peer: Peer, traffic: Traffic) =>
  isOpen(party) || rulesOf(party.groups, direction).some((rule) => carries(rule, traffic) && covers(rule, peer))

/** The explanation, if the groups drop this connection. */
export function refusalOf(from: Peer, to: Party, traffic: Traffic): Incident | undefined {
  if (from !== 'controller' && !lets(from, 'out', to, traffic)) return explain(from, to, traffic, from)
  return lets(to, 'in', from, traffic) ? undefined : explain(from, to, traffic, to)
}

/** The group that says most about a party: a stack file gives its own last. */
const ownGroupOf = (party: Party, other: Peer) =>
  party.groups.findLast(({ id }) => other === 'controller' || !other.groups.some((each) => each.id === id)) ??
  party.groups.at(-1)

const IN_A_STACK_FILE = /^muster\//

function explain(from: Peer, to: Party, { protocol, port }: Traffic, refuser: Party): Incident {
  const isEgress = refuser !== to
  const peer = isEgress ? to : from
  const names = refuser.groups.map(({ name }) => name)
  const source = from === 'controller' ? 'this computer' : from.name
  const peerGroup = peer === 'controller' ? undefined : ownGroupOf(peer, refuser)
  const peerText = peerGroup ? `group_name: ${peerGroup.name}` : 'cidr_ip: RANGE'
  const group = ownGroupOf(refuser, peer)?.name ?? ''
  const rule = `{proto: ${protocol}, ports: [${port}], ${peerText}}`
  const sourceInFile = peer === 'controller' ? 'RANGE' : /([^\s/]+)-\d+$/.exec(peer.name)?.[1]
  const portInFile = protocol === 'tcp' ? port : `${port}/${protocol}`
  return {
    message:
      `the sandbox dropped a connection from ${source} to ${to.name} on ${protocol.toUpperCase()} port ${port}: ` +
      `no rule of the security group${names.length > 1 ? 's' : ''} ${names.join(', ')} lets it ${isEgress ? 'out' : 'in'}`,
    hint:
      !isEgress && sourceInFile && IN_A_STACK_FILE.test(group)
        ? `If it should pass, add {port: ${portInFile}, from: ${sourceInFile}} to the ports of ${to.name}'s group.`
        : `If it should pass, add ${rule} to the ${isEgress ? 'rules_egress' : 'rules'} of ${group}.`,
  }
}
