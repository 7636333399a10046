import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import type { Account } from '../api/accounts.ts'
import { Api, serviceOf } from '../api/api.ts'
import { type ResourceCounts, resourceCounts } from '../api/resource-counts.ts'
import { type InstanceView, instanceView } from './actions/instance-view.ts'
import type { FamilyName } from './catalogue.ts'
import type { Holder } from './directory.ts'
import type { Faults } from './faults.ts'
import type { Region } from './region.ts'
import { type Settings, World } from './world.ts'

export interface Call {
  /** Counts all calls, from 1. */
  readonly number: number
  readonly action: string
  /** Route 53's path, query and XML are given in the same form, as in `ChangeBatch.Changes.1.Action`. */
  readonly parameters: URLSearchParams
  /** `before` it is carried out, or `after` that and before its reply. */
  readonly moment: 'before' | 'after'
}

/** The call waits for its hooks. If one gives 'drop', the connection is cut at that moment. */
export type Hook = (call: Call) => unknown

export interface Options extends Settings {
  readonly port?: number | undefined
  /** A request that it turns down gets HTTP 403, unread. */
  readonly admits?: ((request: IncomingMessage) => boolean) | undefined
}

export interface Ec2Server {
  readonly endpoint: string
  /** By action, refused calls included. */
  readonly calls: Readonly<Record<string, number>>
  readonly totals: { readonly calls: number; readonly launched: number; readonly throttled: number }
  /** Replaces all switches. */
  setFaults(faults: Faults): void
  /** Gives the way to remove the hook. */
  onCall(hook: Hook): () => void
  /** Skips time. Terminated instances are listed for an hour, and their tokens last a day. */
  advance(seconds: number): void
  publishImage(family: FamilyName, owner?: string): void
  /** The truth about all accounts and regions, whatever the lag. */
  instances(): (InstanceView & { readonly region: string })[]
  regions(): Region[]
  /** Each with its part of IAM and of Route 53. */
  accounts(): Account[]
  resourceCounts(): ResourceCounts
  /** By state. */
  instanceCounts(): Record<string, number>
  /** Who is at an address or DNS name. One that was handed out and is no longer held counts as terminated. */
  instanceAt(host: string, nearInstanceId?: string): Holder | undefined
  close(): Promise<void>
}

/** Serves the services of api.ts, on loopback and from memory. */
export async function startEc2({ port = 0, admits, ...settings }: Options = {}): Promise<Ec2Server> {
  const world = new World(settings)
  const api = new Api(world)
  const hooks = new Set<Hook>()
  const calls: Record<string, number> = Object.create(null)
  let received = 0

  async function survives(call: Call): Promise<boolean> {
    for (const hook of hooks) if ((await hook(call)) === 'drop') return false
    return true
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (admits?.(request) === false) return response.writeHead(403, { connection: 'close' }).end()
    const {
      method = '',
      url = '',
      headers: { authorization, 'x-amz-target': target },
    } = request
    const service = serviceOf(authorization)
    const read = service.read({ method, url, target: target?.toString(), body: await text(request) })
    const call = { number: ++received, action: read.action, parameters: read.parameters }
    calls[call.action] = (calls[call.action] ?? 0) + 1
    if (!(await survives({ ...call, moment: 'before' }))) return response.destroy()
    const { status, headers, body, lost } = api.answer(service, read, authorization)
    if (!(await survives({ ...call, moment: 'after' })) || lost) return response.destroy()
    return response
      .writeHead(status, { ...headers, 'content-type': service.contentType ?? 'text/xml;charset=UTF-8' })
      .end(body)
  }

  // A client that is killed half way through a request must not take the server with it.
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) =>
    serve(request, response).catch(() => response.destroy()),
  )
  await once(server.listen({ port, host: '127.0.0.1', backlog: 1024 }), 'listening')

  function accounts(): Account[] {
    world.clock.catchUp()
    return api.accounts.all()
  }
  const regions = () => accounts().flatMap((account) => [...account.regions.values()])

  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    get totals() {
      return { calls: received, launched: world.launched, throttled: api.throttled }
    },
    setFaults(faults) {
      world.faults = faults
    },
    onCall(hook) {
      hooks.add(hook)
      return () => hooks.delete(hook)
    },
    advance: (seconds) => world.clock.advance(seconds),
    publishImage: (family, owner) => world.catalogue.publish(family, owner),
    regions,
    accounts,
    resourceCounts: () => resourceCounts(accounts()),
    instances: () =>
      regions().flatMap((region) =>
        region.instances.all().map((each) => ({ ...instanceView(region, each), region: region.name })),
      ),
    instanceCounts() {
      const counts: Record<string, number> = {}
      for (const { state } of regions().flatMap((region) => region.instances.all())) {
        counts[state] = (counts[state] ?? 0) + 1
      }
      return counts
    },
    instanceAt(host, nearInstanceId) {
      const near = regions().map((region) => region.instances.peek(nearInstanceId))
      return world.directory.lookUp(host, near.find(Boolean))
    },
    async close() {
      world.clock.stop()
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}
