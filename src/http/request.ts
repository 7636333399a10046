// The controller's HTTP client. Only the AWS SDK has another.
import type { IncomingMessage } from 'node:http'
import { connect, isIP } from 'node:net'
import { type Duplex, pipeline, type Readable, Transform } from 'node:stream'
import type { ConnectionOptions } from 'node:tls'
import { onAbort } from '../core/abort.ts'
import { type Dialer, directDialer } from '../core/dialer.ts'

export interface HttpRequest {
  readonly url: URL
  readonly method?: string
  /** By lower-case name. */
  readonly headers?: Readonly<Record<string, string>>
  readonly body?: Buffer | undefined
  readonly tls?: ConnectionOptions | undefined
  /** The sandbox's leads to its machines. */
  readonly dialer?: Dialer
  /** A Unix socket to use instead. */
  readonly socketPath?: string | undefined
  /** False leaves a gzipped body as it came. */
  readonly decompress?: boolean | undefined
  /** Of silence, after which to give up. */
  readonly seconds: number
  readonly signal?: AbortSignal
}

export interface HttpReply {
  readonly status: number
  readonly reason: string
  /** With lower-case names, in the order they came. */
  readonly headers: readonly (readonly [string, string])[]
  readonly body: Readable
}

export const REDIRECTS = [301, 302, 303, 307, 308]

/** Sends one request on a connection of its own, which lasts until `read` is done. It follows no redirect. */
export async function sendRequest<T>(request: HttpRequest, read: (reply: HttpReply) => Promise<T>): Promise<T> {
  const { seconds } = request
  const ending = new AbortController()
  const silence = () => ending.abort(new Error(`timed out after ${seconds} s without an answer`))
  const timer = setTimeout(silence, seconds * 1000)
  const stopListening = onAbort(request.signal, (reason) => ending.abort(reason))
  let socket: Duplex | undefined
  try {
    socket = await open(request, ending.signal)
    const response = await send(socket, request, ending.signal)
    const { rawHeaders, statusCode = -1, statusMessage = '' } = response
    const gunzip = request.decompress !== false && response.headers['content-encoding'] === 'gzip'
    return await read({
      status: statusCode,
      reason: statusMessage,
      headers: rawHeaders.flatMap((name, at) => (at % 2 ? [] : [[name.toLowerCase(), rawHeaders[at + 1] ?? '']])),
      body: await bodyOf(response, gunzip, () => timer.refresh()),
    })
  } catch (error) {
    throw ending.signal.aborted ? ending.signal.reason : error
  } finally {
    clearTimeout(timer)
    stopListening()
    socket?.destroy()
  }
}

async function open(
  { url, tls, dialer = directDialer, socketPath }: HttpRequest,
  signal: AbortSignal,
): Promise<Duplex> {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const secure = url.protocol === 'https:'
  const socket = socketPath
    ? connect(socketPath)
    : await dialer.dial(host, Number(url.port) || (secure ? 443 : 80), { purpose: 'other', signal })
  if (!secure) return socket
  const servername = tls?.servername ?? (isIP(host) ? undefined : host)
  return (await import('node:tls')).connect({ ...tls, socket, host, servername })
}

async function send(socket: Duplex, { url, method, headers, body }: HttpRequest, signal: AbortSignal) {
  const { request } = await import('node:http')
  const length = body && { 'content-length': String(body.length) }
  const all = { host: url.host, connection: 'close', ...length, ...headers }
  return new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, path: url.pathname + url.search, headers: all, signal, createConnection: () => socket }
    request(options, resolve).on('error', reject).end(body)
  })
}

async function bodyOf(response: IncomingMessage, gunzip: boolean, onData: () => void): Promise<Readable> {
  const watched = new Transform({
    transform(chunk, _, done) {
      onData()
      done(null, chunk)
    },
  })
  const { createGunzip, constants } = await import('node:zlib')
  // Errors reach the reader through the last stream.
  const stream = pipeline(response, watched, () => {})
  return gunzip ? pipeline(stream, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => {}) : stream
}
