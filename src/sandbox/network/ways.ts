// The connections that the sandbox's own process makes to machines: for the controller, a jump host or a load balancer.
import { isIP } from 'node:net'
import type { Duplex } from 'node:stream'
import ipaddr from 'ipaddr.js'
import { contains } from '../ec2/cidr.ts'
import type { BootingInstance } from '../ec2/machines.ts'
import type { Incidents } from '../incidents.ts'
import { joinStreams } from '../join-streams.ts'
import type { Ground } from '../machine/ground.ts'
import type { Machine } from '../machine/machine.ts'
import { connectError } from '../machine/network.ts'
import type { Proxies } from '../protocol.ts'
import type { SshServer } from '../ssh/server.ts'
import { type Party, type Peer, refusalOf } from './admission.ts'
import { Networks } from './networks.ts'
import { createProxy } from './proxy.ts'

export interface Records {
  readonly incidents: Incidents
  /** The id of the instance that has, or once had, an address or DNS name. `near` is the instance that asks. */
  instanceAt(host: string, near?: string): string | undefined
  partyOf(instanceId: string): Party | undefined
  internet(): Proxies | undefined
}

/** Takes the near end of a connection that has been opened. */
export type Opened = (near: Duplex) => void

export interface Member {
  readonly instance: BootingInstance
  readonly machine: Machine
  readonly ssh: SshServer
  poweredOn: boolean
}

const SSH_PORT = 22

export type Ways = ReturnType<typeof createWays>

export function createWays(
  ground: Ground,
  { incidents, instanceAt, partyOf, internet }: Records,
  memberOf: (id: string) => Promise<Member | undefined> | undefined,
) {
  const networks = new Networks({ ground, incidents, partyOf, serveProxy: createProxy(goInside, internet) })

  async function admit(id: string, port: number, from: Peer | undefined): Promise<Member> {
    const [member, party] = [await memberOf(id), partyOf(id)]
    if (!member?.poweredOn || !party) throw connectError('ECONNREFUSED', party?.name ?? id, port)
    const refusal = from && refusalOf(from, party, { protocol: 'tcp', port })
    if (!refusal) return member
    incidents.add(refusal)
    throw Object.assign(new Error(refusal.message), { code: 'ETIMEDOUT' })
  }

  /** A connection that the groups let through. Where it is not known whom it comes from, they are not asked. */
  async function connect(id: string, port: number, from: Peer | undefined): Promise<Duplex> {
    const { machine } = await admit(id, port, from)
    return networks.connect(id, port) ?? machine.connect(machine.privateAddress, port)
  }

  /** The same, and to the SSH port too. */
  async function open(id: string, port: number, from: Peer | undefined): Promise<Opened> {
    if (port !== SSH_PORT) return joiner(await connect(id, port, from))
    const { ssh } = await admit(id, port, from)
    return (near) => ssh.accept(near, (from !== 'controller' && from?.addresses[0]) || '127.0.0.1')
  }

  /** A machine's SSH server forwards to the other machines, and to its own network, which has no way out. */
  async function forward(id: string, machine: Machine, host: string, port: number): Promise<Opened> {
    // Not by the real machine's resolver.
    const address = isIP(host) || instanceAt(host, id) ? host : await machine.resolve(host)
    if (!address) throw connectError('ENOTFOUND', host, port)
    const target = instanceAt(address, id)
    if (target) return open(target, port, target === id ? undefined : partyOf(id))
    return joiner(await machine.connect(address, port))
  }

  /** Not every program knows to pass the proxy by for its neighbours. */
  async function goInside(id: string, host: string, port: number): Promise<Duplex | undefined> {
    const member = await memberOf(id)
    const address = isIP(host) ? host : await member?.machine.resolve(host)
    if (!member || !address) return undefined
    const isInVpc = isIP(address) === 4 && member.instance.vpc.blocks.some((block) => contains(block, `${address}/32`))
    const isInside = isInVpc || ipaddr.process(address).range() === 'loopback'
    return isInside ? member.machine.connect(address, port) : undefined
  }

  return { networks, connect, open, forward }
}

const joiner = (far: Duplex): Opened => {
  far.on('error', () => {})
  return (near) => joinStreams(near, far)
}
