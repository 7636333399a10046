// The ports that a stack file opens, and to whom.

import { MusterError } from '../../core/errors.ts'
import { authored } from '../../core/value.ts'
import { canonicalBlock } from '../../modules/aws/ec2/cidr.ts'
import { anything, listOf, record, text } from '../../modules/sdk/params.ts'
import { toText } from '../../python/text.ts'

export interface Port {
  readonly proto: string
  readonly ports: string[]
  /** Address ranges, and the names of groups. None means the whole internet. */
  readonly from?: readonly string[] | undefined
}

/** A bare address stands for itself alone. */
export function readRange(written: string): string {
  const range = written.includes('/') ? written.trim() : `${written.trim()}/${written.includes(':') ? 128 : 32}`
  if (canonicalBlock(range)) return range
  throw new MusterError(`"${written}" is not an address or a range`, {
    hint: 'Write one such as 203.0.113.7 or 203.0.113.0/24.',
  })
}

/** No group's name starts with a digit, or has a colon or a slash. */
export const isRange = (source: string): boolean => /^\d|[:/]/.test(source)

function readPort(written: string, from?: readonly string[]): Port {
  const [, first, last = first, proto = 'tcp'] = /^(\d+)(?:-(\d+))?(?:\/(tcp|udp))?$/.exec(written.trim()) ?? []
  const [least, most] = [Number(first), Number(last)]
  if (!(least <= most && most <= 65535)) {
    throw new MusterError(`"${written}" is not a port`, { hint: 'Write one such as 80, 8000-8080 or 53/udp.' })
  }
  if (proto === 'tcp' && least <= 22 && most >= 22 && (!from || from.some(isRange))) {
    const message = from
      ? 'only a group can be let in to port 22'
      : 'ports are open to the whole internet, so they may not include 22'
    throw new MusterError(message, { hint: 'Say who may reach SSH with ssh_from.' })
  }
  if (from?.length === 0) throw new MusterError('from is empty')
  return { proto, ports: [least === most ? `${least}` : `${least}-${most}`], from }
}

const source = text().map((written) => (isRange(written.trim()) ? readRange(written) : written.trim()))

const limitedPort = record({ port: text().required(), from: listOf(source).required() })

export const port = () =>
  anything().map((given, name) => {
    const { port = toText(given), from } = (given instanceof Map && limitedPort.read(given, name)) || {}
    return readPort(port, from)
  })

export const fromRange = (range: string) => ({ [range.includes(':') ? 'cidr_ipv6' : 'cidr_ip']: authored(range) })
