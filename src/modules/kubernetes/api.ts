import { text } from 'node:stream/consumers'
import { codeOf, MusterError, messageOf, TaskFailure } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { sendRequest } from '../../http/request.ts'
import { parseJson } from '../../python/json.ts'
import type { TaskContext } from '../sdk/module.ts'
import type { Access } from './access.ts'
import { textAt } from './data.ts'

const REQUEST_SECONDS = 60

/** Gives `undefined` for what does not exist. */
export type Get = (path: string, query?: Record<string, string>) => Promise<Value | undefined>

export function apiClient({ server, tls, headers }: Access, { dialer, signal }: TaskContext): Get {
  function exchange(url: URL) {
    const request = {
      url,
      tls,
      dialer,
      signal,
      seconds: REQUEST_SECONDS,
      headers: { ...headers, accept: 'application/json' },
    }
    return sendRequest(request, async ({ status, body }) => ({ status, body: await text(body) })).catch((error) => {
      signal.throwIfAborted()
      const hint = /CERT|VERIFY/.test(codeOf(error) ?? '') ? "Give the cluster's authority as `ca_cert`." : undefined
      throw new MusterError(`cannot reach the Kubernetes API at ${server.origin}: ${messageOf(error)}`, { hint })
    })
  }

  return async (path, query = {}) => {
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ''))
    const { status, body } = await exchange(
      new URL(`${server.origin}${server.pathname.replace(/\/$/, '')}${path}?${search}`),
    )
    if (status === 404) return undefined
    const reply = body.startsWith('{') ? parseJson(body) : undefined
    if (status === 200 && reply) return reply
    const said = textAt(reply, 'message') ?? body.trim().slice(0, 200)
    throw new TaskFailure(`the Kubernetes API at ${server.origin} answered ${status}: ${said}`, { status })
  }
}
