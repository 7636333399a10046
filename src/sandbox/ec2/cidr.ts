import ipaddr from 'ipaddr.js'
import { invalidValue } from './errors.ts'

/** An IPv4 block, as numbers. */
export interface Block {
  readonly first: number
  readonly size: number
  readonly prefix: number
}

export const addressNumber = (address: string) => Buffer.from(ipaddr.IPv4.parse(address).octets).readUInt32BE()
export const addressText = (number: number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.')

export function parseBlock(cidr: string): Block {
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(cidr)) throw invalidValue(`'${cidr}' is not a valid IPv4 CIDR block`)
  const [, prefix] = ipaddr.IPv4.parseCIDR(cidr)
  const first = addressNumber(ipaddr.IPv4.networkAddressFromCIDR(cidr).toString())
  return { first, size: 2 ** (32 - prefix), prefix }
}

/** EC2 clears the host bits of the blocks that it stores. */
export function canonicalCidr(cidr: string): string {
  const { first, prefix } = parseBlock(cidr)
  return `${addressText(first)}/${prefix}`
}

export function canonicalIpv6Cidr(cidr: string): string {
  if (!ipaddr.IPv6.isValidCIDR(cidr)) throw invalidValue(`'${cidr}' is not a valid IPv6 CIDR block`)
  return `${ipaddr.IPv6.networkAddressFromCIDR(cidr).toRFC5952String()}/${ipaddr.IPv6.parseCIDR(cidr)[1]}`
}

/** Whether one block lies wholly within another of the same family. */
export function contains(outer: string, inner: string): boolean {
  const [address, prefix] = ipaddr.parseCIDR(inner)
  const range = ipaddr.parseCIDR(outer)
  return prefix >= range[1] && address.match(range)
}

export const overlap = (a: string, b: string) => contains(a, b) || contains(b, a)
