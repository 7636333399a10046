// The HTTP proxy through which machines fetch packages and files.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { messageOf } from '../../core/errors.ts'
import { joinStreams } from '../join-streams.ts'
import type { Proxies } from '../protocol.ts'
import { Forbidden, goOutside, type Way } from './outside.ts'
import { answerPlainly, refuseTunnel, relay } from './relay.ts'

/** Connects as the machine itself would, if the host is in its VPC or is the machine. */
export type GoInside = (instanceId: string, host: string, port: number) => Promise<Duplex | undefined>

/** `internet` gives nothing while there is none. */
export function createProxy(goInside: GoInside, internet: () => Proxies | undefined) {
  const askers = new WeakMap<Duplex, string>()

  async function wayTo({ hostname, port }: URL, near: Duplex, isTunnel: boolean): Promise<Way> {
    const place = [hostname.replace(/^\[|\]$/g, ''), Number(port || 80)] as const
    const far = await goInside(askers.get(near) ?? '', ...place)
    if (far) return { far }
    const proxies = internet()
    if (!proxies) throw new Forbidden('The sandbox has no internet without --internet')
    return goOutside(proxies, ...place, isTunnel)
  }

  async function pass(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '')
    if (url.protocol !== 'http:') throw new Forbidden(`The sandbox's proxy does not speak ${url.protocol}`)
    const { far, forProxy } = await wayTo(url, request.socket, false)
    // The path goes on as it was written.
    const path = (request.url ?? '').replace(/^[^/]*\/\/[^/?]*\/?/, '/')
    await relay(request, response, { far, path: forProxy ? url.origin + path : path, headers: { ...forProxy } })
  }

  async function tunnel(request: IncomingMessage, near: Duplex, head: Buffer): Promise<void> {
    const { far } = await wayTo(new URL(`http://${request.url}`), near, true)
    if (near.destroyed) return void far.destroy()
    near.write('HTTP/1.1 200 OK\r\n\r\n')
    near.unshift(head)
    joinStreams(near, far)
  }

  const statusOf = (error: unknown) => (error instanceof Forbidden ? 403 : 502)
  const server = createServer((request, response) =>
    pass(request, response).catch((error) => answerPlainly(response, statusOf(error), messageOf(error))),
  ).on('connect', (request, near, head) =>
    tunnel(request, near, head).catch((error) => refuseTunnel(near, statusOf(error), messageOf(error))),
  )

  return (socket: Socket, instanceId: string): void => {
    askers.set(
      socket.on('error', () => {}),
      instanceId,
    )
    server.emit('connection', socket)
  }
}
