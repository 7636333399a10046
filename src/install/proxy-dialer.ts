import { once } from 'node:events'
import { isBypassed, readProxy } from '../config/proxy.ts'
import { type Dialer, directDialer } from '../core/dialer.ts'
import { MusterError } from '../core/errors.ts'
import { basicLogin } from '../http/basic-login.ts'

/** Tunnels through HTTPS_PROXY, except to the hosts that NO_PROXY names. */
export const proxyDialer = (env: NodeJS.ProcessEnv): Dialer => ({
  confined: false,
  async dial(host, port, options) {
    const written = env.https_proxy || env.HTTPS_PROXY
    if (!written || isBypassed(host, port, env.no_proxy || env.NO_PROXY || ''))
      return directDialer.dial(host, port, options)
    const proxy = readProxy(written)
    const { request } = proxy.protocol === 'https:' ? await import('node:https') : await import('node:http')
    const [user, password] = [proxy.username, proxy.password].map(decodeURIComponent)
    const path = `${host}:${port}`
    const headers = { host: path, ...(user && { 'proxy-authorization': basicLogin({ user, password }) }) }
    const tunnel = request(proxy.origin, { method: 'CONNECT', path, headers, signal: options.signal }).end()
    const [answer, socket] = await once(tunnel, 'connect')
    if (answer.statusCode === 200) return socket
    socket.destroy()
    throw new MusterError(`the proxy ${proxy.host} answered ${answer.statusCode} ${answer.statusMessage}`)
  },
})
