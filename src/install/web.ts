import type { Readable } from 'node:stream'
import { codeOf, MusterError, messageOf } from '../core/errors.ts'
import { basicLogin } from '../http/basic-login.ts'
import { downloadWith, HttpRefusal } from '../http/download.ts'
import { proxyDialer } from './proxy-dialer.ts'

export class NotFound extends MusterError {}

export interface Web {
  get<T>(url: string, headers: Record<string, string> | undefined, read: (body: Readable) => Promise<T>): Promise<T>
}

export const createWeb = (signal: AbortSignal, validatesCertificate: boolean): Web => ({
  get(url, more, read) {
    const { username: user, password } = URL.canParse(url) ? new URL(url) : { username: '', password: '' }
    const login = user && {
      authorization: basicLogin({ user: decodeURIComponent(user), password: decodeURIComponent(password) }),
    }
    const headers = { 'user-agent': 'muster', ...login, ...more }
    const dialer = url.startsWith('https:') ? proxyDialer(process.env) : undefined
    return downloadWith(
      { url, headers, dialer, signal, validatesCertificate, followsRedirects: true, seconds: 60 },
      read,
    ).catch((cause) => {
      signal.throwIfAborted()
      const Kind = cause instanceof HttpRefusal && cause.status === 404 ? NotFound : MusterError
      throw new Kind(`cannot fetch ${url}: ${messageOf(cause) || codeOf(cause)}`, { cause })
    })
  },
})
