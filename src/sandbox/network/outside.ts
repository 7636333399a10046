// The way from the sandbox's process to the internet. It never leads to the controller or to its own link.
import { createSocket } from 'node:dgram'
import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { request } from 'node:http'
import { connect, isIPv6, type LookupFunction } from 'node:net'
import type { Duplex } from 'node:stream'
import { connect as connectTls } from 'node:tls'
import { urlToHttpOptions } from 'node:url'
import ipaddr from 'ipaddr.js'
import { codeOf } from '../../core/errors.ts'
import type { Proxies } from '../protocol.ts'

export class Forbidden extends Error {}

const NEAR = ['unspecified', 'loopback', 'linkLocal', 'multicast', 'broadcast']
/** Where an EC2 instance finds its credentials over IPv6. */
const EC2_SERVICES = ipaddr.parseCIDR('fd00:ec2::/32')

/** Only the machine's own addresses can be bound. Node's list of them leaves out the interfaces that are idle. */
async function isOwn(address: string): Promise<boolean> {
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4')
  return once(socket.bind(0, address), 'listening')
    .then(
      () => true,
      (error) => !['EADDRNOTAVAIL', 'EAFNOSUPPORT'].includes(codeOf(error) ?? ''),
    )
    .finally(() => socket.close())
}

export async function isOffLimits(address: string): Promise<boolean> {
  const parsed = ipaddr.process(address)
  if (NEAR.includes(parsed.range()) || (parsed.kind() === 'ipv6' && parsed.match(EC2_SERVICES))) return true
  return isOwn(parsed.toString())
}

async function permittedAddresses(host: string) {
  const found = await lookup(host, { all: true })
  for (const { address } of found) {
    if (await isOffLimits(address)) {
      throw new Forbidden(`The sandbox never leads to ${host}: it is the controller's own address, or link-local`)
    }
  }
  return found
}

function proxyFor({ http, https, except = '' }: Proxies, host: string, isTunnel: boolean): URL | undefined {
  const endings = except
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
  if (endings.some((each) => each === '*' || `.${host}`.endsWith(`.${each.replace(/^\*?\./, '')}`))) return undefined
  const chosen = isTunnel ? https : http
  return chosen ? new URL(chosen.includes('://') ? chosen : `http://${chosen}`) : undefined
}

export interface Way {
  readonly far: Duplex
  /** If `far` leads to the controller's own proxy, which wants whole URLs: the headers for it. */
  readonly forProxy?: Record<string, string>
}

export async function goOutside(proxies: Proxies, host: string, port: number, isTunnel: boolean): Promise<Way> {
  const proxy = proxyFor(proxies, host, isTunnel)
  if (!proxy) {
    const addresses = await permittedAddresses(host)
    // The addresses that were checked, and not those of a second look-up.
    const checked: LookupFunction = (_host, _options, done) => done(null, addresses)
    const far = connect({ host, port, lookup: checked, autoSelectFamily: true, allowHalfOpen: true })
    await once(far, 'connect')
    return { far }
  }
  // Behind a proxy, outside names often do not resolve.
  await permittedAddresses(host).catch((error) => error instanceof Forbidden && Promise.reject(error))
  const { hostname, auth } = urlToHttpOptions(proxy)
  const isSecure = proxy.protocol === 'https:'
  const place = { host: hostname ?? '', port: Number(proxy.port || (isSecure ? 443 : 80)) }
  const far = isSecure ? connectTls(place) : connect(place)
  await once(far, 'connect')
  const headers: Record<string, string> = auth
    ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` }
    : {}
  if (!isTunnel) return { far, forProxy: headers }
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`
  const asked = request({ method: 'CONNECT', path, headers: { ...headers, host: path }, createConnection: () => far })
  const [{ statusCode }, , head] = await once(asked.end(), 'connect')
  if (statusCode !== 200) {
    far.destroy()
    throw new Error(`the controller's proxy answered ${statusCode}`)
  }
  far.unshift(head)
  return { far }
}
