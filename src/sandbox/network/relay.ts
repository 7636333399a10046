// Passes an HTTP request on over a connection that is already open, as the proxy and the load balancers both do.
import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from 'node:http'
import { type Duplex, pipeline } from 'node:stream'
import { joinStreams } from '../join-streams.ts'

const OF_ONE_HOP = /^(connection|keep-alive|proxy-connection|proxy-authorization|expect)$/

const passedOn = (headers: IncomingHttpHeaders) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_HOP.test(name)))

interface Onward {
  readonly far: Duplex
  readonly path: string
  readonly headers: IncomingHttpHeaders
}

/** Rejects if no answer began, so that the caller can give its own. */
export function relay(
  incoming: IncomingMessage,
  response: ServerResponse,
  { far, path, headers }: Onward,
): Promise<void> {
  return new Promise((resolve, reject) => {
    far.on('error', reject)
    if (incoming.socket.destroyed) return void far.destroy(new Error('the client has gone'))
    response.on('close', () => far.destroy())
    const onward = request({
      ...{ method: incoming.method, path, createConnection: () => far },
      headers: { ...passedOn(incoming.headers), ...headers },
    })
    onward.on('error', reject).on('response', (answer) => {
      const { 'transfer-encoding': _, ...kept } = passedOn(answer.headers)
      try {
        response.writeHead(answer.statusCode ?? 502, answer.statusMessage, kept)
        pipeline(answer, response, () => resolve())
      } catch (error) {
        reject(error)
      }
    })
    incoming.pipe(onward)
  })
}

/** For a request that asks to change protocol, such as a WebSocket's. */
export function relayUpgrade(
  incoming: IncomingMessage,
  near: Duplex,
  head: Buffer,
  { far, path, headers }: Onward,
): void {
  const lines = Object.entries({ ...incoming.headers, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`)
  far.write(`${incoming.method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1')
  far.write(head)
  joinStreams(near, far)
}

/** apt shows only the status line, so the reason stands there too. */
const statusText = (reason: string) => reason.replace(/[^ -~]/g, '?')

export function answerPlainly(response: ServerResponse, status: number, reason: string): void {
  if (response.headersSent) response.destroy()
  else response.writeHead(status, statusText(reason), { 'content-type': 'text/plain' }).end(`${reason}\n`)
}

export function refuseTunnel(near: Duplex, status: number, reason: string): void {
  near.end(`HTTP/1.1 ${status} ${statusText(reason)}\r\nConnection: close\r\n\r\n${reason}\n`, () => near.destroy())
}
