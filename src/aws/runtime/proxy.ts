import type { ClientRequest } from 'node:http'
import { type ConnectionOptions, connect } from 'node:tls'
import { Agent, type AgentConnectOpts } from 'agent-base'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { MusterError, messageOf } from '../../core/errors.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { ProxyFailure } from './errors.ts'

/** As boto reads NO_PROXY: an entry stands for a host and all below it, with or without a leading dot. */
function isBypassed(host: string, port: number, entries: string): boolean {
  const names = entries.toLowerCase().match(/[^\s,]+/g) ?? []
  const matches = (name: string) =>
    [`.${host}`, `.${host}:${port}`].some((each) => each.endsWith(name.replace(/^\*?\.?/, '.')))
  return names.some((name) => name === '*' || matches(name))
}

function readProxy(written: string): URL {
  const text = written.includes('://') ? written : `http://${written}`
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new MusterError('HTTPS_PROXY is not an http or https URL', {
      hint: 'Write one such as http://proxy.example.com:3128.',
    })
  }
  keepSecret(url.password)
  return url
}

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
