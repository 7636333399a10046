import { readFileSync } from 'node:fs'
import type { IncomingMessage } from 'node:http'
import { connect, isIP } from 'node:net'
import { type Duplex, pipeline, type Readable, Transform } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { onAbort } from '../../../../connection/abort.ts'
import { dialFailure } from '../../../../connection/probe.ts'
import { sh } from '../../../../connection/script.ts'
import { pathFrom } from '../../../../core/disk.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host-module.ts'
import { literalPath } from '../../shared/observe-path.ts'
import { DEFAULT_TIMEOUT_SECONDS, noReply, type Reply, type Request, type Transport } from './exchange.ts'

const localPath = ({ task }: Host, path: string) => pathFrom(task.connection.settings.localFolder, path)

async function open(host: Host, url: URL, transport: Transport, signal: AbortSignal): Promise<Duplex> {
  const name = url.hostname.replace(/^\[|\]$/g, '')
  const secure = url.protocol === 'https:'
  const read = (path: string | undefined) => (path ? readFileSync(localPath(host, path)) : undefined)
  const { ca_path, client_cert, client_key = client_cert, unix_socket } = transport
  const credentials = secure && { ca: read(ca_path), cert: read(client_cert), key: read(client_key) }
  const socket = unix_socket
    ? connect(localPath(host, unix_socket))
    : await host.task.dialer.dial(name, Number(url.port) || (secure ? 443 : 80), { purpose: 'other', signal })
  if (!credentials) return socket
  const tls = await import('node:tls')
  return tls.connect({
    socket,
    host: name,
    servername: isIP(name) ? undefined : name,
    rejectUnauthorized: transport.validate_certs !== false,
    ciphers: transport.ciphers?.join(':'),
    ...credentials,
  })
}

async function send(socket: Duplex, { url, method, headers }: Request, body: Buffer | undefined, signal: AbortSignal) {
  const { request } = await import('node:http')
  const length = body && { 'content-length': String(body.length) }
  const all = { host: url.host, connection: 'close', ...length, ...Object.fromEntries(headers) }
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

/** Sends a request from the controller through the dialer, which in the sandbox leads to its machines. */
export async function exchangeDirectly(host: Host, request: Request, transport: Transport): Promise<Reply> {
  const { body, saveTo } = request
  const { timeout = DEFAULT_TIMEOUT_SECONDS } = transport
  const silence = new AbortController()
  const timer = setTimeout(() => silence.abort(), timeout * 1000)
  const stopListening = onAbort(host.task.signal, () => silence.abort())
  let socket: Duplex | undefined
  try {
    const payload = body && (Buffer.isBuffer(body) ? body : readFileSync(localPath(host, body.hostFile)))
    socket = await open(host, request.url, transport, silence.signal)
    const response = await send(socket, request, payload, silence.signal)
    const gunzip = transport.decompress !== false && response.headers['content-encoding'] === 'gzip'
    const stream = await bodyOf(response, gunzip, () => timer.refresh())
    if (saveTo) await host.output(sh`exec cat >${literalPath(saveTo)}`, { stdin: stream })
    const { rawHeaders, statusCode = -1, statusMessage = '' } = response
    return {
      status: statusCode,
      reason: statusMessage,
      headers: rawHeaders.flatMap((name, at) => (at % 2 ? [] : [[name.toLowerCase(), rawHeaders[at + 1] ?? '']])),
      body: saveTo ? Buffer.alloc(0) : await buffer(stream),
    }
  } catch (error) {
    host.task.signal.throwIfAborted()
    if (silence.signal.aborted) return noReply(`timed out after ${timeout} s without an answer`)
    if (error instanceof MusterError) throw error
    return noReply(dialFailure(error).detail)
  } finally {
    clearTimeout(timer)
    stopListening()
    socket?.destroy()
  }
}
