// The machines behind the sandbox's instances, from their first boot to their end.
import { messageOf } from '../core/errors.ts'
import type { BootingInstance, Machines } from './ec2/machines.ts'
import type { Machine } from './machine/machine.ts'
import type { MachineMaker } from './machine/prepare.ts'
import type { Contents } from './machine/volumes.ts'
import { PROXY_VARIABLES } from './network/gateway.ts'
import { createWays, type Member, type Records, type Ways } from './network/ways.ts'
import { createSshServer } from './ssh/server.ts'

export interface Fleet extends Machines {
  readonly ways: Ways
  /** What went wrong with machines and their user data, a line each. */
  troubles(): string[]
  destroyAll(): Promise<unknown>
}

export function createFleet(maker: MachineMaker, records: Records): Fleet {
  // Each member after all that has been asked of it so far. One that could not boot is undefined.
  const members = new Map<string, Promise<Member | undefined>>()
  const troubles = new Map<string, readonly string[]>()
  const attachedTo = new Map<string, Set<string>>()
  const detached = new Map<string, Promise<Contents>>()
  const ways = createWays(maker.ground, records, (id) => members.get(id))
  const { networks, forward } = ways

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
      variables: () => (records.internet() ? PROXY_VARIABLES : {}),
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
    ...{ stop, attach, detach, ways },
    troublesOf: (id) => troubles.get(id) ?? [],
    troubles: () => [...troubles].flatMap(([id, lines]) => lines.map((line) => `${id}: ${line}`)),
    destroyAll: () => Promise.all([...members.keys()].map((id) => destroy(id, []))),
  }
}

function cutOff(member: Member): Member {
  member.poweredOn = false
  member.ssh.dropConnections()
  return member
}
