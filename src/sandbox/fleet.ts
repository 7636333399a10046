// The machines behind the sandbox's instances, and the ways to them.
import { isIP } from 'node:net'
import type { Duplex } from 'node:stream'
import ipaddr from 'ipaddr.js'
import { messageOf } from '../core/errors.ts'
import { contains } from './ec2/cidr.ts'
import type { BootingInstance, Machines } from './ec2/machines.ts'
import type { Incidents } from './incidents.ts'
import { joinStreams } from './join-streams.ts'
import type { Machine } from './machine/machine.ts'
import { connectError } from './machine/network.ts'
import type { MachineMaker } from './machine/prepare.ts'
import type { Contents } from './machine/volumes.ts'
import { type Party, type Peer, refusalOf } from './network/admission.ts'
import { PROXY_VARIABLES } from './network/gateway.ts'
import { Networks } from './network/networks.ts'
import { createProxy } from './network/proxy.ts'
import type { Proxies } from './protocol.ts'
import { createSshServer, type SshServer } from './ssh/server.ts'

interface Needs {
  readonly maker: MachineMaker
  readonly incidents: Incidents
  /** The id of the instance that has, or once had, an address or DNS name. `near` is the instance that asks. */
  instanceAt(host: string, near?: string): string | undefined
  partyOf(instanceId: string): Party | undefined
  internet(): Proxies | undefined
}

/** Takes the near end of a connection that has been opened. */
export type Opened = (near: Duplex) => void

export interface Fleet extends Machines {
  readonly networks: Networks
  /** Opens a connection that the groups let through. Where it is not known whom it comes from, they are not asked. */
  open(id: string, port: number, from: Peer | undefined): Promise<Opened>
  /** The same, to a port other than SSH's. */
  connect(id: string, port: number, from: Peer | undefined): Promise<Duplex>
  /** What went wrong with machines and their user data, a line each. */
  troubles(): string[]
  destroyAll(): Promise<unknown>
}

interface Member {
  readonly instance: BootingInstance
  readonly machine: Machine
  readonly ssh: SshServer
  poweredOn: boolean
}

const SSH_PORT = 22

export function createFleet({ maker, incidents, instanceAt, partyOf, internet }: Needs): Fleet {
  // Each member after all that has been asked of it so far. One that could not boot is undefined.
  const members = new Map<string, Promise<Member | undefined>>()
  const troubles = new Map<string, readonly string[]>()
  const attachedTo = new Map<string, Set<string>>()
  const detached = new Map<string, Promise<Contents>>()
  const networks = new Networks({
    ground: maker.ground,
    incidents,
    partyOf,
    serveProxy: createProxy(goInside, internet),
  })

  function enqueue<T>(id: string, step: (member: Member) => T | Promise<T>): Promise<T | undefined> {
    const before = members.get(id)
    if (!before) return Promise.resolve(undefined)
    const stepped = before
      .then((member) => member && step(member))
      .catch((error) => void troubles.set(id, [messageOf(error)]))
    members.set(
      id,
      stepped.then(() => before),
    )
    return stepped
  }

  async function admit(id: string, port: number, from: Peer | undefined): Promise<Member> {
    const [member, party] = [await members.get(id), partyOf(id)]
    if (!member?.poweredOn || !party) throw connectError('ECONNREFUSED', party?.name ?? id, port)
    const refusal = from && refusalOf(from, party, { protocol: 'tcp', port })
    if (!refusal) return member
    incidents.add(refusal)
    throw Object.assign(new Error(refusal.message), { code: 'ETIMEDOUT' })
  }

  async function connect(id: string, port: number, from: Peer | undefined): Promise<Duplex> {
    const { machine } = await admit(id, port, from)
    return networks.connect(id, port) ?? machine.connect(machine.privateAddress, port)
  }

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
    const member = await members.get(id)
    const address = isIP(host) ? host : await member?.machine.resolve(host)
    if (!member || !address) return undefined
    const isInVpc = isIP(address) === 4 && member.instance.vpc.blocks.some((block) => contains(block, `${address}/32`))
    const isInside = isInVpc || ipaddr.process(address).range() === 'loopback'
    return isInside ? member.machine.connect(address, port) : undefined
  }

  function attach(id: string, volumeId: string): void {
    const attached = attachedTo.get(id)
    if (!attached || attached.has(volumeId)) return
    attached.add(volumeId)
    const contents = detached.get(volumeId)
    void enqueue(id, async ({ machine }) => machine.attach(volumeId, (await contents) ?? []))
  }

  function detach(id: string, volumeId: string): void {
    if (!attachedTo.get(id)?.delete(volumeId)) return
    const earlier = detached.get(volumeId)
    const taken = enqueue(id, ({ machine }) => machine.detach(volumeId))
    detached.set(
      volumeId,
      taken.then(async (contents) => contents ?? (await earlier) ?? []),
    )
  }

  function stop(id: string): void {
    void enqueue(id, (member) => cutOff(member).machine.powerOff())
  }

  async function destroy(id: string, volumes: readonly string[]): Promise<void> {
    if (volumes.length > 0) stop(id)
    for (const volumeId of volumes) detach(id, volumeId)
    await enqueue(id, (member) => cutOff(member).machine.destroy())
    await networks.unplug(id)
    for (const each of [members, troubles, attachedTo]) each.delete(id)
  }

  function firstBoot(instance: BootingInstance): void {
    const { id } = instance
    const join = (machine: Machine): Member => {
      void machine.userDataErrors.then((errors) => members.has(id) && errors.length > 0 && troubles.set(id, errors))
      const ssh = createSshServer(machine, (host, port) => forward(id, machine, host, port))
      return { instance, machine, ssh, poweredOn: true }
    }
    const booting = maker.boot(instance, {
      plugIn: (pid) => networks.plugIn(instance, pid),
      variables: () => (internet() ? PROXY_VARIABLES : {}),
    })
    members.set(
      id,
      booting.then(join, (error) => void troubles.set(id, [`did not boot: ${messageOf(error)}`])),
    )
    attachedTo.set(id, new Set())
    for (const volumeId of instance.volumeIds) attach(id, volumeId)
  }

  return {
    boot(instance) {
      if (!members.has(instance.id)) return firstBoot(instance)
      void enqueue(instance.id, (member) => Object.assign(member, { poweredOn: true }).machine.powerOn())
    },
    authorize: (id, key) => void enqueue(id, (member) => member.machine.authorize(key)),
    destroy: (id) => void destroy(id, [...(attachedTo.get(id) ?? [])]),
    forget: (volumeId) => void detached.delete(volumeId),
    ...{ stop, attach, detach, open, connect, networks },
    troubles: () => [...troubles].flatMap(([id, lines]) => lines.map((line) => `${id}: ${line}`)),
    destroyAll: () => Promise.all([...members.keys()].map((id) => destroy(id, []))),
  }
}

const joiner = (far: Duplex): Opened => {
  far.on('error', () => {})
  return (near) => joinStreams(near, far)
}

function cutOff(member: Member): Member {
  member.poweredOn = false
  member.ssh.dropConnections()
  return member
}
