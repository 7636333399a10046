// What a listener does with a client's connection.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import type { Action, RedirectActionConfig } from '@aws-sdk/client-elastic-load-balancing-v2'
import { codeOf, messageOf } from '../../core/errors.ts'
import type { Listener } from '../elb/records.ts'
import { joinStreams } from '../join-streams.ts'
import { answerPlainly, refuseTunnel, relay, relayUpgrade } from '../network/relay.ts'
import { actionFor, groupArnOf, partsOf } from './rules.ts'
import { borrow, type Front, nextTarget, speaking } from './targets.ts'

class NoTarget extends Error {}

const statusOf = (error: unknown) => (error instanceof NoTarget ? 503 : codeOf(error) === 'ETIMEDOUT' ? 504 : 502)

async function reach(front: Front, action: Action | undefined): Promise<Duplex> {
  if (action?.Type !== 'forward') throw new NoTarget(`The sandbox cannot carry out the action ${action?.Type} here`)
  const group = front.region.elb.groups.get(groupArnOf(action))
  const target = group && nextTarget(front, group)
  if (!group || !target) throw new NoTarget('The target group has no target')
  return speaking(group.Protocol, await borrow(front, group, target))
}

/** `localUrl` gives where another of this balancer's ports answers on the controller. */
export function listenerServer(front: Front, listener: Listener, localUrl: (port: number) => string | undefined) {
  if (front.balancer.Type === 'network') {
    return (near: Duplex) =>
      void reach(front, listener.DefaultActions?.[0]).then(
        (far) => (near.destroyed ? far.destroy() : joinStreams(near, far)),
        () => near.destroy(),
      )
  }

  const onward = async (request: IncomingMessage, action: Action | undefined) => ({
    far: await reach(front, action),
    path: request.url ?? '/',
    headers: {
      'x-forwarded-for': [request.headers['x-forwarded-for'] ?? [], '127.0.0.1'].flat().join(', '),
      'x-forwarded-proto': listener.Protocol?.toLowerCase(),
      'x-forwarded-port': `${listener.Port}`,
    },
  })

  function locationOf(config: RedirectActionConfig, request: IncomingMessage): string {
    const { host, path, query } = partsOf(request)
    const own = new Map(
      Object.entries({ host, query, path: path.slice(1), port: `${listener.Port}`, protocol: listener.Protocol }),
    )
    const filled = (text: string) => text.replace(/#\{(\w+)\}/g, (_, name) => own.get(name) ?? '')
    const {
      Protocol = '#{protocol}',
      Host = '#{host}',
      Port = '#{port}',
      Path = '/#{path}',
      Query = '#{query}',
    } = config
    const local = filled(Host) === host ? localUrl(Number(filled(Port))) : undefined
    const origin = local?.slice(0, -1) ?? `${filled(Protocol).toLowerCase()}://${filled(Host)}:${filled(Port)}`
    return origin + filled(Path) + filled(Query).replace(/^./, '?$&')
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const action = actionFor(listener, request)
    const { RedirectConfig: redirect, FixedResponseConfig: fixed } = action ?? {}
    if (redirect) {
      return response
        .writeHead(redirect.StatusCode === 'HTTP_302' ? 302 : 301, { location: locationOf(redirect, request) })
        .end()
    }
    if (fixed) {
      return response
        .writeHead(Number(fixed.StatusCode), { 'content-type': fixed.ContentType ?? 'text/plain' })
        .end(fixed.MessageBody)
    }
    return relay(request, response, await onward(request, action))
  }

  const upgrade = async (request: IncomingMessage, near: Duplex, head: Buffer) =>
    relayUpgrade(request, near, head, await onward(request, actionFor(listener, request)))

  const server = createServer((request, response) =>
    serve(request, response).catch((error) => answerPlainly(response, statusOf(error), messageOf(error))),
  ).on('upgrade', (request, near, head) =>
    upgrade(request, near, head).catch((error) => refuseTunnel(near, statusOf(error), messageOf(error))),
  )
  return (near: Duplex) => void server.emit('connection', near)
}
