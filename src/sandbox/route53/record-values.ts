import { isIPv4, isIPv6 } from 'node:net'
import type { RRType } from '@aws-sdk/client-route-53'
import { nameProblem } from './names.ts'

const LONGEST_STRING = 255
const QUOTED = /"((?:[^"\\]|\\.)*)"/gs

/** Gives what is wrong with a value, if anything. */
type Check = (value: string) => string | undefined

const text: Check = (value) => {
  const strings = [...value.matchAll(QUOTED)].map(([, inner = '']) => inner.replace(/\\(?:[0-7]{3}|.)/gs, '_'))
  if (strings.length === 0 || value.replace(QUOTED, '').trim()) {
    return 'InvalidCharacterString (Value should be enclosed in quotation marks)'
  }
  return strings.some(({ length }) => length > LONGEST_STRING)
    ? 'CharacterStringTooLong (Value is too long)'
    : undefined
}

const domain: Check = (value) => nameProblem(value) && 'InvalidDomainName (Value is not a valid domain name)'

const fields =
  (pattern: RegExp, form: string): Check =>
  (value) =>
    pattern.test(value.trim()) ? undefined : `InvalidFields (Value should be in the form: ${form})`

const service = fields(/^\d+ +\S+( .*)?$/, 'priority target parameters')

const CHECKS: Record<RRType, Check> = {
  A: (value) => (isIPv4(value) ? undefined : 'ARRDATAIllegalIPv4Address (Value is not a valid IPv4 address)'),
  AAAA: (value) => (isIPv6(value) ? undefined : 'AAAARRDATAIllegalIPv6Address (Value is not a valid IPv6 address)'),
  CAA: fields(/^\d+ +[a-z\d]+ +".*"$/i, 'flags tag "value"'),
  CNAME: domain,
  DS: fields(/^(\d+ +){3}[a-f\d]+$/i, 'key-tag algorithm digest-type digest'),
  HTTPS: service,
  MX: fields(/^\d+ +\S+$/, 'priority host'),
  NAPTR: fields(/^(\d+ +){2}("[^"]*" +){3}\S+$/, 'order preference "flags" "service" "regexp" replacement'),
  NS: domain,
  PTR: domain,
  SOA: fields(/^\S+ +\S+( +\d+){5}$/, 'server mailbox serial refresh retry expiry minimum'),
  SPF: text,
  SRV: fields(/^(\d+ +){3}\S+$/, 'priority weight port host'),
  SSHFP: fields(/^(\d+ +){2}[a-f\d]+$/i, 'algorithm hash-type fingerprint'),
  SVCB: service,
  TLSA: fields(/^(\d+ +){3}[a-f\d]+$/i, 'usage selector matching-type data'),
  TXT: text,
}

export const isRecordType = (type: string | undefined): type is RRType => Object.hasOwn(CHECKS, type ?? '')

export function valueProblem(type: RRType, value: string): string | undefined {
  const problem = CHECKS[type](value)
  return problem && `Invalid Resource Record: 'FATAL problem: ${problem} encountered with '${value}''`
}
