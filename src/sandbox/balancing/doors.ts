// Each listener of a load balancer answers at a port of the controller's loopback, so that a browser can open it.
import { once } from 'node:events'
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net'
import type { Region } from '../ec2/region.ts'
import { balancersUsing } from '../elb/lookups.ts'
import type { Listener } from '../elb/records.ts'
import type { Incidents } from '../incidents.ts'
import { connectError } from '../machine/network.ts'
import { refusalOf } from '../network/admission.ts'
import type { Opened, Ways } from '../network/ways.ts'
import { isUsersOwn } from '../same-user.ts'
import { checkTargets } from './health-checks.ts'
import { listenerServer } from './listening.ts'
import { type Front, partyOfBalancer } from './targets.ts'

interface Door {
  readonly front: Front
  readonly server: Server
  readonly listening: Promise<unknown>
  /** Throws if the balancer's groups drop the connection. */
  admit(): Opened
}

export class Doors {
  readonly #doors = new Map<Listener, Door>()
  readonly #ways: Ways
  readonly #incidents: Incidents

  constructor(ways: Ways, incidents: Incidents) {
    this.#ways = ways
    this.#incidents = incidents
  }

  /** Opens and closes doors to match the API's records, and starts the health checks that are due. */
  async follow(regions: readonly Region[]): Promise<void> {
    const wanted = new Map<Listener, Front>()
    for (const region of regions) {
      for (const balancer of region.elb.balancers.values()) {
        for (const listener of balancer.listeners) wanted.set(listener, { ways: this.#ways, region, balancer })
      }
      for (const group of region.elb.groups.values()) {
        const [balancer] = balancersUsing(region, group)
        if (balancer) checkTargets({ ways: this.#ways, region, balancer }, group)
      }
    }
    for (const [listener, { server }] of this.#doors) {
      if (!wanted.has(listener) && this.#doors.delete(listener)) server.close()
    }
    for (const [listener, front] of wanted) {
      if (!this.#doors.has(listener)) this.#doors.set(listener, this.#open(front, listener))
    }
    await Promise.all([...this.#doors.values()].map(({ listening }) => listening))
  }

  /** By `NAME:PORT`. */
  urls(): Record<string, string> {
    const listening = [...this.#doors].filter(([, { server }]) => server.listening)
    return Object.fromEntries(
      listening.map(([{ Port }, { front, server }]) => [
        `${nameOf(front)}:${Port}`,
        `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
      ]),
    )
  }

  /** For a task on the controller. Undefined if the name is not that of a load balancer which listens. */
  dial(host: string, port: number): Opened | undefined {
    const own = [...this.#doors].filter(([, { front }]) => nameOf(front) === host.toLowerCase())
    if (own.length === 0) return undefined
    const [listener, door] = own.find(([{ Port }]) => Port === port) ?? []
    if (!door) throw connectError('ECONNREFUSED', host, port)
    if (!listener?.Certificates) return door.admit()
    throw new Error(
      `the sandbox has no certificate, and serves this port without TLS at ${this.urls()[`${nameOf(door.front)}:${port}`]}`,
    )
  }

  #open(front: Front, listener: Listener): Door {
    const serve = listenerServer(front, listener, (port) => this.urls()[`${nameOf(front)}:${port}`])
    const admit = () => {
      const refusal = refusalOf('controller', partyOfBalancer(front), { protocol: 'tcp', port: listener.Port ?? 0 })
      if (!refusal) return serve
      this.#incidents.add(refusal)
      throw Object.assign(new Error(refusal.message), { code: 'ETIMEDOUT' })
    }
    function accept(socket: Socket): void {
      try {
        if (isUsersOwn(socket.on('error', () => {}))) admit()(socket)
        else socket.destroy()
      } catch {
        socket.destroy()
      }
    }
    const server = createServer({ allowHalfOpen: true, noDelay: true }, accept).listen(0, '127.0.0.1')
    return { front, server, admit, listening: once(server, 'listening') }
  }
}

const nameOf = ({ balancer }: Front) => balancer.DNSName?.toLowerCase()
