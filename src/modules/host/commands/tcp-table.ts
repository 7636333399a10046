import { sh } from '../../../connection/script.ts'
import type { Host } from '../../sdk/host.ts'

/** In the order of the kernel's numbers, from 1. */
export const TCP_STATES = ['ESTABLISHED', 'SYN_SENT', 'SYN_RECV', 'FIN_WAIT1', 'FIN_WAIT2', 'TIME_WAIT'] as const

export interface Listener {
  readonly host: string
  readonly port: number
  /** Peers whose connections do not count. */
  readonly excluded: readonly string[]
  readonly states: readonly string[]
}

/** Gives a function that counts a port's connections in Linux's own table. */
export async function connectionCounter(host: Host, listener: Listener) {
  const { default: ipaddr } = await import('ipaddr.js')
  const canonical = (address: string) => ipaddr.process(address).toString()
  // The kernel prints an address as little-endian words.
  const decoded = (hex: string) => canonical(ipaddr.fromByteArray([...Buffer.from(hex, 'hex').swap32()]).toString())
  async function addressesOf(name: string): Promise<string[]> {
    if (ipaddr.isValid(name)) return [canonical(name)]
    const output = await host.output(sh`getent ahosts ${name} || { printf '%s does not resolve' ${name}; exit 1; }`)
    return (output.match(/^\S+/gm) ?? []).map(canonical)
  }
  const [own = [], ...peers] = await Promise.all([listener.host, ...listener.excluded].map(addressesOf))
  const anywhere = own.includes('0.0.0.0') || own.includes('::')

  return async (signal: AbortSignal): Promise<number> => {
    const table = await host.output(sh`cat /proc/net/tcp && { cat /proc/net/tcp6 2>/dev/null; :; }`, { signal })
    return [...table.matchAll(/^\s*\d+: (\w+):(\w+) (\w+):\w+ (\w+)/gm)].filter(
      ([, local = '', port = '', remote = '', state = '']) =>
        Number.parseInt(port, 16) === listener.port &&
        listener.states.includes(TCP_STATES[Number.parseInt(state, 16) - 1] ?? '') &&
        (anywhere || own.includes(decoded(local))) &&
        !peers.flat().includes(decoded(remote)),
    ).length
  }
}
