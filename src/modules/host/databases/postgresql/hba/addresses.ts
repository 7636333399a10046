import type * as Addresses from 'ipaddr.js'
import { MusterError } from '../../../../../core/errors.ts'

/** Where a rule's connections come from. */
export interface Source {
  /** One spelling for each network or name. */
  readonly text: string
  /** How many of an IPv6 address's bits it would take to be as narrow. */
  readonly narrowness: number
  /** Orders equally narrow sources: IPv4, IPv6, then names. */
  readonly order: string
}

// Loaded on first use, to keep it out of every run's start.
const addresses = (): typeof Addresses => require('ipaddr.js')

export function isAddress(text: string): boolean {
  const { IPv4, IPv6 } = addresses()
  return IPv4.isValidFourPartDecimal(text) || IPv6.isValid(text)
}

const KEYWORDS = new Map(Object.entries({ samehost: 129, samenet: 96, all: 0 }))

function prefixLength(address: string, suffix: string | undefined, netmask: string | undefined): number {
  if (suffix !== undefined && netmask) throw new MusterError(`${address}/${suffix} cannot have a netmask too`)
  if (suffix !== undefined) return /^\d+$/.test(suffix) ? Number(suffix) : Number.NaN
  if (netmask)
    return (isAddress(netmask) ? addresses().parse(netmask).prefixLengthFromSubnetMask() : null) ?? Number.NaN
  throw new MusterError(`the address ${address} needs a netmask, or a suffix such as /32`)
}

/** `strict` refuses a network such as 10.0.0.1/8, which the server takes but is more likely a slip. */
export function parseSource(written: string, netmask: string | undefined, strict: boolean): Source {
  const [address = '', suffix] = written.split(/\/(.*)/s)
  if (!isAddress(address)) {
    if (suffix !== undefined || netmask) throw new MusterError(`${address} is not an IP address, so it takes no mask`)
    const narrowness = KEYWORDS.get(written) ?? (written.startsWith('.') ? 64 : 128)
    return { text: written, narrowness, order: `name ${written}` }
  }
  const parsed = addresses().parse(address)
  const bytes = Buffer.from(parsed.toByteArray())
  const [bits, length] = [bytes.length * 8, prefixLength(address, suffix, netmask)]
  if (!(length <= bits)) throw new MusterError(`${suffix ?? netmask} is not a mask for ${address}`)
  if (strict && BigInt(`0x${bytes.toString('hex')}`) % 2n ** BigInt(bits - length) !== 0n) {
    throw new MusterError(`${address}/${length} has host bits set`, {
      hint: `Give the network's first address, or ${address}/${bits} for this host alone.`,
    })
  }
  const order = `${parsed.kind()} ${bytes.toString('hex')}`
  return { text: `${parsed.toString()}/${length}`, narrowness: (length * 128) / bits, order }
}
