// A network for each VPC that has machines, with its security groups in force.
import type { Socket } from 'node:net'
import pLimit, { type LimitFunction } from 'p-limit'
import { messageOf } from '../../core/errors.ts'
import type { BootingInstance } from '../ec2/machines.ts'
import type { Incidents } from '../incidents.ts'
import type { Ground } from '../machine/ground.ts'
import { type Party, refusalOf } from './admission.ts'
import { type Router, startRouter } from './router.ts'
import { type Drop, dropsIn, forgetting, LIST_DROPS, rulesetOf } from './ruleset.ts'

interface Plug {
  readonly id: string
  readonly wire: string
  readonly address: string
  readonly vpc: Vpc
}

interface Vpc {
  readonly id: string
  readonly router: Promise<Router>
  readonly plugs: Set<Plug>
  readonly inTurn: LimitFunction
  inForce?: string
}

interface Needs {
  readonly ground: Ground
  readonly incidents: Incidents
  partyOf(instanceId: string): Party | undefined
  /** Takes a machine's connection to the proxy. */
  serveProxy(socket: Socket, instanceId: string): void
}

export class Networks {
  readonly #needs: Needs
  readonly #vpcs = new Map<string, Vpc>()
  readonly #plugs = new Map<string, Plug>()
  #wires = 0

  constructor(needs: Needs) {
    this.#needs = needs
  }

  /** A machine that cannot be plugged in still works alone. */
  async plugIn({ id, privateAddress: address, vpc: { id: vpcId } }: BootingInstance, pid: string): Promise<void> {
    await this.unplug(id)
    const vpc = this.#vpcs.get(vpcId) ?? this.#addVpc(vpcId)
    const plug = { id, wire: `wire${++this.#wires}`, address, vpc }
    vpc.plugs.add(plug)
    this.#plugs.set(id, plug)
    try {
      await this.#enforce(vpc)
      await (await vpc.router).addWire(plug.wire, pid, address)
    } catch (error) {
      this.#needs.incidents.once('no network', {
        message: `the sandbox's machines cannot reach each other: ${messageOf(error)}`,
        hint: 'They need the ip program, from iproute2, and a kernel with veth.',
      })
      await this.unplug(id)
    }
  }

  async unplug(id: string): Promise<void> {
    const plug = this.#plugs.get(id)
    if (!plug) return
    const { vpc } = plug
    this.#plugs.delete(id)
    vpc.plugs.delete(plug)
    if (vpc.plugs.size > 0) return
    this.#vpcs.delete(vpc.id)
    await vpc.router.then(
      (router) => router.close(),
      () => {},
    )
  }

  /** From the router, past the groups. Undefined if the machine is not plugged in. */
  connect(id: string, port: number): Promise<Socket> | undefined {
    const plug = this.#plugs.get(id)
    return plug?.vpc.router.then((router) => router.connect(plug.address, port))
  }

  /** Brings the rules up to date with the API's records. */
  enforce(): Promise<unknown> {
    return Promise.all([...this.#vpcs.values()].map((vpc) => this.#enforce(vpc)))
  }

  /** Turns what the routers have dropped since the last call into incidents. */
  noteDrops(): Promise<unknown> {
    const filtering = [...this.#vpcs.values()].filter(({ inForce, plugs }) => inForce && plugs.size > 1)
    return Promise.allSettled(
      filtering.map(async (vpc) => {
        for (const drop of await vpc.inTurn(() => vpc.router.then(takeDrops))) {
          const [from, to] = [drop.from, drop.to].map((address) => this.#needs.partyOf(plugAt(vpc, address)?.id ?? ''))
          const refusal = from && to && refusalOf(from, to, drop)
          if (refusal) this.#needs.incidents.add(refusal)
        }
      }),
    )
  }

  #addVpc(id: string): Vpc {
    const vpc: Vpc = { id, router: startRouter(this.#needs.ground), plugs: new Set(), inTurn: pLimit(1) }
    const serve = (socket: Socket) => {
      const plug = plugAt(vpc, socket.remoteAddress)
      return plug ? this.#needs.serveProxy(socket, plug.id) : socket.destroy()
    }
    vpc.router.then(
      ({ proxyDoor }) => proxyDoor.on('connection', serve),
      () => {},
    )
    this.#vpcs.set(id, vpc)
    return vpc
  }

  #enforce(vpc: Vpc): Promise<void> {
    return vpc.inTurn(async () => {
      const router = await vpc.router.catch(() => undefined)
      const wired = [...vpc.plugs].flatMap(({ id, wire }) => {
        const party = this.#needs.partyOf(id)
        return party ? [[wire, party] as const] : []
      })
      const ruleset = rulesetOf(new Map(wired))
      if (!router || vpc.plugs.size < 2 || ruleset === vpc.inForce) return
      try {
        await router.loadRules(ruleset)
        vpc.inForce = ruleset
      } catch (error) {
        if (vpc.plugs.size === 0) return
        this.#needs.incidents.once('no nft', {
          message: `the sandbox enforces no security group between machines: ${messageOf(error)}`,
          hint: 'It needs the nft program, from nftables.',
        })
      }
    })
  }
}

const plugAt = ({ plugs }: Vpc, address: string | undefined) => [...plugs].findLast((plug) => plug.address === address)

async function takeDrops(router: Router): Promise<Drop[]> {
  const drops = dropsIn(await router.askRules(LIST_DROPS))
  if (drops.length > 0) await router.askRules(forgetting(drops))
  return drops
}
