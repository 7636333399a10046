import { readFileSync } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { dialFailure } from '../../../../connection/probe.ts'
import { sh } from '../../../../connection/script.ts'
import { pathFrom } from '../../../../core/disk.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type HttpRequest, sendRequest } from '../../../../http/request.ts'
import type { Host } from '../../../sdk/host.ts'
import { localPath } from '../../../sdk/local-path.ts'
import { literalPath } from '../../shared/path-script.ts'
import { DEFAULT_TIMEOUT_SECONDS, noReply, type Reply, type Request, type Transport } from './exchange.ts'

/** Sends a request from the controller through the dialer, which in the sandbox leads to its machines. */
export async function exchangeDirectly(host: Host, request: Request, transport: Transport): Promise<Reply> {
  const { saveTo } = request
  try {
    return await sendRequest(fromController(host, request, transport), async (reply) => {
      if (saveTo) await host.output(sh`exec cat >${literalPath(saveTo)}`, { stdin: reply.body })
      return { ...reply, body: saveTo ? Buffer.alloc(0) : await buffer(reply.body) }
    })
  } catch (error) {
    host.signal.throwIfAborted()
    if (error instanceof MusterError) throw error
    return noReply(dialFailure(error).detail)
  }
}

function fromController(
  { link, signal }: Host,
  { url, method, headers, body }: Request,
  transport: Transport,
): HttpRequest {
  const absolute = (path: string) => pathFrom(link.connection.settings.localFolder, localPath(link, path))
  const read = (path: string | undefined) => (path ? readFileSync(absolute(path)) : undefined)
  const { ca_path, client_cert, client_key = client_cert, unix_socket } = transport
  const tls = () => ({
    ...{ ca: read(ca_path), cert: read(client_cert), key: read(client_key) },
    rejectUnauthorized: transport.validate_certs !== false,
    ciphers: transport.ciphers?.join(':'),
  })
  return {
    ...{ url, method, signal },
    headers: Object.fromEntries(headers),
    body:
      body &&
      (Buffer.isBuffer(body) ? body : readFileSync(pathFrom(link.connection.settings.localFolder, body.hostFile))),
    tls: url.protocol === 'https:' ? tls() : undefined,
    dialer: link.dialer,
    socketPath: unix_socket && absolute(unix_socket),
    decompress: transport.decompress,
    seconds: transport.timeout ?? DEFAULT_TIMEOUT_SECONDS,
  }
}
