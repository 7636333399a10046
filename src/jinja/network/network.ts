import { isIPv4, isIPv6 } from 'node:net'
import type { Value } from '../../core/value.ts'
import { isInteger } from '../../python/objects.ts'

const ipaddr = (): typeof import('ipaddr.js') => require('ipaddr.js')

/** An address with a prefix length, as in 10.0.1.5/24. A bare address is a network of one. */
export class Network {
  readonly bits: 32 | 128
  readonly address: bigint
  readonly prefix: number

  constructor(bits: 32 | 128, address: bigint, prefix: number = bits) {
    this.bits = bits
    this.address = address
    this.prefix = prefix
  }

  get version(): 4 | 6 {
    return this.bits === 32 ? 4 : 6
  }

  get size(): bigint {
    return 1n << BigInt(this.bits - this.prefix)
  }

  get first(): bigint {
    return this.address & -this.size
  }

  get last(): bigint {
    return this.first + this.size - 1n
  }

  get mask(): bigint {
    return (1n << BigInt(this.bits)) - this.size
  }

  /** The first and last address that a host may have; none in a network of one. */
  get usable(): readonly [bigint, bigint] | undefined {
    if (this.size === 1n) return undefined
    return this.size === 2n ? [this.first, this.last] : [this.first + 1n, this.last - 1n]
  }

  with(address: bigint, prefix = this.prefix): Network {
    return new Network(this.bits, address, prefix)
  }

  contains(other: Network): boolean {
    return other.bits === this.bits && other.first >= this.first && other.last <= this.last
  }

  /** An address of this family as text. */
  text(address = this.address): string {
    if (this.bits === 128 && address >> 32n === 0xffffn) {
      return `::ffff:${new Network(32, address & 0xffffffffn).text()}`
    }
    const bytes = Buffer.from(address.toString(16).padStart(this.bits / 4, '0'), 'hex')
    return ipaddr()
      .fromByteArray([...bytes])
      .toString()
  }

  cidr(address = this.address): string {
    return `${this.text(address)}/${this.prefix}`
  }

  isWithin(...ranges: string[]): boolean {
    return ranges.some((range) => parseNetwork(range)?.contains(this.with(this.address, this.bits)))
  }
}

function parseAddress(text: string): Network | undefined {
  if (/^\d{1,39}$/.test(text)) {
    const number = BigInt(text)
    return number >> 128n ? undefined : new Network(number >> 32n ? 128 : 32, number)
  }
  if (!isIPv4(text) && (!isIPv6(text) || text.includes('%'))) return undefined
  return new Network(
    isIPv4(text) ? 32 : 128,
    BigInt(`0x${Buffer.from(ipaddr().parse(text).toByteArray()).toString('hex')}`),
  )
}

/** The length of a prefix, from a number, a netmask or a host mask. */
function parsePrefix(text: string, bits: number): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= bits ? Number(text) : undefined
  const mask = parseAddress(text)
  const digits = mask?.bits === bits ? mask.address.toString(2).padStart(bits, '0') : 'none'
  return (/^(1*)0*$/.exec(digits) ?? /^(0*)1*$/.exec(digits))?.[1]?.length
}

export function parseNetwork(value: Value): Network | undefined {
  if (typeof value !== 'string' && !isInteger(value)) return undefined
  const [written = '', mask, extra] = String(value).split('/')
  const address = extra === undefined ? parseAddress(written) : undefined
  if (!address || mask === undefined) return address
  const prefix = parsePrefix(mask, address.bits)
  return prefix === undefined ? undefined : address.with(address.address, prefix)
}
