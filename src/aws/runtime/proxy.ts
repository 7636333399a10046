import type { ClientRequest } from 'node:http'
import { type ConnectionOptions, connect } from 'node:tls'
import { Agent, type AgentConnectOpts } from 'agent-base'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { isBypassed, readProxy } from '../../config/proxy.ts'
import { messageOf } from '../../core/errors.ts'
import { ProxyFailure } from './errors.ts'

/** Tunnels through the proxy, except to the hosts that NO_PROXY names. */
export class ProxyAgent extends Agent {
  readonly #proxy: string
  readonly #bypassed: string
  readonly #tls: ConnectionOptions

  constructor(proxy: string, bypassed: string, tls: ConnectionOptions) {
    super({ keepAlive: true })
    this.#proxy = proxy
    this.#bypassed = bypassed
    this.#tls = tls
  }

  async connect(request: ClientRequest, given: AgentConnectOpts) {
    const options = { ...given, ...this.#tls }
    if (isBypassed(given.host ?? '', given.port, this.#bypassed)) return connect(options)
    const proxy = readProxy(this.#proxy)
    let answer = { statusCode: 0, statusText: '' }
    request.once('proxyConnect', (given) => {
      answer = given
    })
    const socket = await new HttpsProxyAgent(proxy, this.#tls).connect(request, options).catch((cause) => {
      throw new ProxyFailure(`the proxy ${proxy.host} failed: ${messageOf(cause)}`, { cause })
    })
    if (answer.statusCode === 200) return socket
    throw new ProxyFailure(`the proxy ${proxy.host} answered ${answer.statusCode} ${answer.statusText}`)
  }
}
