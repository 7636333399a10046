// The machines behind the sandbox's instances, and the network between them.
import { isIP } from 'node:net'
import type { Duplex } from 'node:stream'
import { messageOf } from '../core/errors.ts'
import type { Machines } from './ec2/machines.ts'
import { joinStreams } from './join-streams.ts'
import type { Machine } from './machine/machine.ts'
import { connectError } from './machine/network.ts'
import type { MachineMaker } from './machine/prepare.ts'
import { createSshServer, type SshServer } from './ssh/server.ts'

/** The id of the instance that has, or once had, an address or DNS name. `near` is the instance that asks. */
export type Directory = (host: string, near?: string) => string | undefined

/** Takes the near end of a connection that has been opened. */
export type Opened = (near: Duplex) => void

export interface Fleet extends Machines {
  open(id: string, host: string, port: number, from?: string): Promise<Opened>
  /** What went wrong with machines and their user data, a line each. */
  troubles(): string[]
  destroyAll(): Promise<unknown>
}

interface Member {
  readonly machine: Machine
  readonly ssh: SshServer
  poweredOn: boolean
}

const SSH_PORT = 22

export function createFleet(maker: MachineMaker, directory: Directory): Fleet {
  // Each member after all that has been asked of it so far. One that could not boot is undefined.
  const members = new Map<string, Promise<Member | undefined>>()
  const troubles = new Map<string, readonly string[]>()

  function enqueue(id: string, step: (member: Member) => unknown): Promise<unknown> {
    const stepped = members.get(id)?.then(async (member) => {
      try {
        if (member) await step(member)
      } catch (error) {
        troubles.set(id, [messageOf(error)])
      }
      return member
    })
    if (stepped) members.set(id, stepped)
    return stepped ?? Promise.resolve()
  }

  async function open(id: string, host: string, port: number, from = '127.0.0.1'): Promise<Opened> {
    const member = await members.get(id)
    if (!member?.poweredOn) throw connectError('ECONNREFUSED', host, port)
    if (port === SSH_PORT) return (near) => member.ssh.accept(near, from)
    const far = await member.machine.connect(member.machine.privateAddress, port)
    return (near) => joinStreams(near, far)
  }

  /** A machine's SSH server forwards to the other machines, and to its own network, which has no way out. */
  async function forward(id: string, machine: Machine, host: string, port: number): Promise<Opened> {
    const target = directory(host, id)
    if (target) return open(target, host, port, machine.privateAddress)
    const address = host === 'localhost' ? '127.0.0.1' : host
    // A name would be looked up by the real machine's resolver.
    if (!isIP(address)) throw connectError('ENOTFOUND', host, port)
    const far = await machine.connect(address, port)
    return (near) => joinStreams(near, far)
  }

  function powerOff(member: Member): void {
    member.poweredOn = false
    member.ssh.dropConnections()
  }

  async function destroy(id: string): Promise<void> {
    await enqueue(id, (member) => {
      powerOff(member)
      return member.machine.destroy()
    })
    members.delete(id)
    troubles.delete(id)
  }

  return {
    boot(instance) {
      const { id } = instance
      if (members.has(id)) return void enqueue(id, (member) => (member.poweredOn = true))
      const join = (machine: Machine): Member => {
        void machine.userDataErrors.then((errors) => members.has(id) && errors.length > 0 && troubles.set(id, errors))
        const ssh = createSshServer(machine, (host, port) => forward(id, machine, host, port))
        return { machine, ssh, poweredOn: true }
      }
      members.set(
        id,
        maker.boot(instance).then(join, (error) => void troubles.set(id, [`did not boot: ${messageOf(error)}`])),
      )
    },
    stop(id) {
      void enqueue(id, (member) => {
        powerOff(member)
        return member.machine.powerOff()
      })
    },
    authorize: (id, key) => void enqueue(id, (member) => member.machine.authorize(key)),
    destroy: (id) => void destroy(id),
    open,
    troubles: () => [...troubles].flatMap(([id, lines]) => lines.map((line) => `${id}: ${line}`)),
    destroyAll: () => Promise.all([...members.keys()].map(destroy)),
  }
}
