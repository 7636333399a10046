// Names such as `DNS:example.org` and `IP:10.0.0.1`.
import { domainToASCII, domainToUnicode } from 'node:url'
import type * as Addresses from 'ipaddr.js'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import {
  colonHex,
  decode,
  type Element,
  encode,
  isOid,
  Malformed,
  nestedField,
  oid,
  oidOf,
  parseColonHex,
  partsOf,
  plainField,
  required,
  unsigned,
} from './der.ts'
import { encodeName, nameText, parseNameText } from './distinguished-name.ts'

const addresses = (): typeof Addresses => require('ipaddr.js')

/** Where the domain stands in each kind of name that has one. */
const DOMAINS = { DNS: /^.*$/, email: /[^@]*$/, URI: /(?<=^[^/]*\/\/(?:[^/@]*@)?)[^/:?#@]+(?=[/:?#]|$)/ }

const inLabels = (value: string, domain: RegExp, convert: (label: string) => string) =>
  value.replace(domain, (found) => found.split('.').map(convert).join('.'))

const isAscii = (text: string) => /^[ -~]*$/.test(text)

interface Kind {
  readonly tag: number
  /** `undefined` if the value is none of this kind. */
  encode(value: string, parameter: string): Buffer | undefined
  decode(element: Element, unicode: boolean): string
}

const textKind = (tag: number, domain: RegExp): Kind => ({
  tag,
  encode(value) {
    const ascii = inLabels(value, domain, (label) => (isAscii(label) ? label : domainToASCII(label) || label))
    return isAscii(ascii) ? encode(tag, Buffer.from(ascii)) : undefined
  },
  decode: ({ body }, unicode) =>
    inLabels(body.toString(), domain, (label) => (unicode && /^xn--/.test(label) && domainToUnicode(label)) || label),
})

/** An address, or a network as its address and its mask. */
function addressBytes(value: string): number[] | undefined {
  const { IPv4, IPv6, parse } = addresses()
  const [, address = '', prefix] = /^([^/%]*)(?:\/(\d+))?$/.exec(value) ?? []
  const family = IPv4.isValidFourPartDecimal(address) ? IPv4 : IPv6.isValid(address) && IPv6
  if (!family) return undefined
  const bytes = parse(address).toByteArray()
  if (prefix === undefined) return bytes
  if (Number(prefix) > bytes.length * 8) return undefined
  return [...bytes, ...family.subnetMaskFromPrefixLength(Number(prefix)).toByteArray()]
}

function addressText(bytes: Buffer): string {
  if (bytes.length === 4 || bytes.length === 16) return String(addresses().fromByteArray([...bytes]))
  if (bytes.length !== 8 && bytes.length !== 32) throw new Malformed()
  const mask = unsigned(bytes.subarray(bytes.length / 2)).toString(2)
  return `${addressText(bytes.subarray(0, bytes.length / 2))}/${mask.replaceAll('0', '').length}`
}

const KINDS: Readonly<Record<string, Kind>> = {
  DNS: textKind(plainField(2), DOMAINS.DNS),
  email: textKind(plainField(1), DOMAINS.email),
  URI: textKind(plainField(6), DOMAINS.URI),
  IP: {
    tag: plainField(7),
    encode(value) {
      const bytes = addressBytes(value)
      return bytes && encode(this.tag, Buffer.from(bytes))
    },
    decode: ({ body }) => addressText(body),
  },
  RID: {
    tag: plainField(8),
    encode(value) {
      return isOid(value) ? oid(value, this.tag) : undefined
    },
    decode: oidOf,
  },
  dirName: {
    tag: nestedField(4),
    encode(value, parameter) {
      return encode(this.tag, encodeName(parseNameText(value, parameter), parameter))
    },
    decode: ({ body }) => nameText(decode(body)),
  },
  otherName: {
    tag: nestedField(0),
    encode(value) {
      const [, id = '', hex = ''] = /^(.*);(.*)$/.exec(value) ?? []
      const bytes = parseColonHex(hex)
      return isOid(id) && bytes ? encode(this.tag, oid(id), encode(nestedField(0), bytes)) : undefined
    },
    decode(element) {
      const [id, value] = partsOf(element)
      return `${oidOf(id)};${colonHex(required(value).body)}`
    },
  },
}

export function encodeGeneralName(name: string, parameter: string): Buffer {
  const [label, kind] = Object.entries(KINDS).find(([each]) => name.startsWith(`${each}:`)) ?? []
  const encoded = kind?.encode(name.slice(`${label}:`.length), parameter)
  if (encoded) return encoded
  const hint =
    'Write it as in DNS:example.org, IP:10.0.0.1, email:ops@example.org, URI:https://example.org, RID:1.2.3, dirName:CN=web or otherName:1.2.3;0c:01:61.'
  throw new ParameterError(parameter, `cannot parse the name "${name}" in ${parameter}`, hint)
}

/** With `unicode`, international domains are shown as people write them. */
export function generalNameText(element: Element, unicode = false): string {
  const [label, kind] = Object.entries(KINDS).find(([, { tag }]) => tag === element.tag) ?? []
  return kind ? `${label}:${kind.decode(element, unicode)}` : `unknown:${colonHex(element.bytes)}`
}
