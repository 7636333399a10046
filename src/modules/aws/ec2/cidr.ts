import type * as Addresses from 'ipaddr.js'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

/** A block as EC2 stores it, with its host bits cleared; `undefined` if the text is not a block. */
export function canonicalBlock(written: string): string | undefined {
  const { IPv4, IPv6 }: typeof Addresses = require('ipaddr.js')
  const block = written.trim()
  const prefix = Number(block.split('/')[1])
  if (IPv4.isValidCIDRFourPartDecimal(block)) return `${IPv4.networkAddressFromCIDR(block)}/${prefix}`
  return IPv6.isValidCIDR(block) ? `${IPv6.networkAddressFromCIDR(block).toRFC5952String()}/${prefix}` : undefined
}

export const isIpv6 = (block: string) => block.includes(':')

export function readBlock(written: string, name: string, family: 'IPv4' | 'IPv6'): string {
  const block = canonicalBlock(written)
  if (block !== undefined && isIpv6(block) === (family === 'IPv6')) return block
  const example = family === 'IPv4' ? '10.0.0.0/24' : '2001:db8::/64'
  throw new ParameterError(name, `${name} must be an ${family} block such as ${example}, not "${written}"`)
}

export const ipv4Block = () => text().map((written, name) => readBlock(written, name, 'IPv4'))

/** EC2 goes on listing a block for a while after it was removed. */
export const isAssociated = (state: { State?: string | undefined } | undefined) =>
  state?.State === 'associated' || state?.State === 'associating'
