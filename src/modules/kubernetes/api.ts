import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { isIP } from 'node:net'
import { text } from 'node:stream/consumers'
import { connect } from 'node:tls'
import { withDeadline } from '../../connection/abort.ts'
import { codeOf, MusterError, messageOf, TaskFailure } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { parseJson } from '../../python/json.ts'
import type { TaskContext } from '../sdk/module.ts'
import type { Access } from './access.ts'
import { textAt } from './data.ts'

const REQUEST_SECONDS = 60

/** Gives `undefined` for what does not exist. */
export type Get = (path: string, query?: Record<string, string>) => Promise<Value | undefined>

export function apiClient({ server, tls, headers }: Access, { dialer, signal }: TaskContext): Get {
  const host = server.hostname.replace(/^\[|\]$/g, '')
  const secure = server.protocol === 'https:'

  async function exchange(path: string, signal: AbortSignal): Promise<{ status: number; body: string }> {
    const socket = await dialer.dial(host, Number(server.port) || (secure ? 443 : 80), { purpose: 'other', signal })
    try {
      const servername = tls.servername ?? (isIP(host) ? undefined : host)
      const stream = secure ? connect({ ...tls, socket, host, servername }) : socket
      const all = { ...headers, host: server.host, accept: 'application/json' }
      const sent = request({ path, headers: all, signal, createConnection: () => stream }).end()
      const [response] = (await once(sent, 'response')) as [IncomingMessage]
      sent.on('error', () => {})
      return { status: response.statusCode ?? 0, body: await text(response) }
    } finally {
      socket.destroy()
    }
  }

  return async (path, query = {}) => {
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ''))
    const target = `${server.pathname.replace(/\/$/, '')}${path}?${search}`
    const expired = () => new Error(`no answer in ${REQUEST_SECONDS} s`)
    const attempt = (signal: AbortSignal) =>
      exchange(target, signal).catch((error) => Promise.reject(signal.aborted ? signal.reason : error))
    const { status, body } = await withDeadline({ seconds: REQUEST_SECONDS, signal, expired }, attempt).catch(
      (error) => {
        signal.throwIfAborted()
        const hint = /CERT|VERIFY/.test(codeOf(error) ?? '') ? "Give the cluster's authority as `ca_cert`." : undefined
        throw new MusterError(`cannot reach the Kubernetes API at ${server.origin}: ${messageOf(error)}`, { hint })
      },
    )
    if (status === 404) return undefined
    const reply = body.startsWith('{') ? parseJson(body) : undefined
    if (status === 200 && reply) return reply
    const said = textAt(reply, 'message') ?? body.trim().slice(0, 200)
    throw new TaskFailure(`the Kubernetes API at ${server.origin} answered ${status}: ${said}`, { status })
  }
}
