import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Element, encode, oid, oidOf, partsOf, required, sequence, TAG } from './der.ts'
import { NAME_ATTRIBUTES, nameOf, oidNamed } from './vocabulary.ts'

/** A field of a subject or an issuer, as in `['CN', 'example.org']`. */
export type NameField = readonly [name: string, value: string]

const PRINTABLE = { tag: TAG.printable, fits: /^[A-Za-z\d '()+,./:=?-]*$/, wanted: 'letters, digits and plain signs' }
const COUNTRY = { tag: TAG.printable, fits: /^[A-Za-z\d]{2}$/, wanted: 'a 2 character country code' }
const ASCII = { tag: TAG.ascii, fits: /^[ -~]*$/, wanted: 'ASCII' }

/** The fields that are not any UTF-8 text. */
const RESTRICTED: Readonly<Record<string, typeof ASCII | typeof PRINTABLE>> = {
  countryName: COUNTRY,
  jurisdictionCountryName: COUNTRY,
  serialNumber: PRINTABLE,
  dnQualifier: PRINTABLE,
  emailAddress: ASCII,
  domainComponent: ASCII,
}

export function encodeField([name, value]: NameField, parameter: string): Buffer {
  const id = oidNamed(NAME_ATTRIBUTES, name, parameter)
  const limit = RESTRICTED[nameOf(NAME_ATTRIBUTES, id)]
  if (limit && !limit.fits.test(value)) {
    throw new ParameterError(parameter, `${nameOf(NAME_ATTRIBUTES, id)} must be ${limit.wanted}, not "${value}"`)
  }
  return sequence(oid(id), encode(limit?.tag ?? TAG.utf8, Buffer.from(value)))
}

export const encodeName = (fields: readonly NameField[], parameter: string): Buffer =>
  sequence(...fields.map((field) => encode(TAG.set, encodeField(field, parameter))))

function textOf({ tag, body }: Element): string {
  if (tag === TAG.utf16) return new TextDecoder('utf-16be').decode(body)
  return body.toString(tag === TAG.teletex ? 'latin1' : 'utf8')
}

function fieldsOf(name: Element | undefined, label: (oid: string) => string): NameField[] {
  const pairs = partsOf(name).flatMap(partsOf).map(partsOf)
  return pairs.map(([type, value]) => [label(oidOf(type)), textOf(required(value))])
}

/** Its fields in order, by their long names. */
export const decodeName = (name: Element | undefined): NameField[] =>
  fieldsOf(name, (id) => nameOf(NAME_ATTRIBUTES, id))

/** As RFC 4514 writes a name: `CN=a\, b,O=c`, with the last field first. */
export function nameText(name: Element | undefined): string {
  const fields = fieldsOf(name, (id) => NAME_ATTRIBUTES[id]?.[1] ?? nameOf(NAME_ATTRIBUTES, id))
  const escaped = (value: string) => value.replace(/[\\,+<>;"]|^[ #]| $/g, '\\$&')
  return fields
    .map(([label, value]) => `${label}=${escaped(value)}`)
    .reverse()
    .join(',')
}

/** Reads the form of `nameText`. */
export function parseNameText(text: string, parameter: string): NameField[] {
  const unescaped = (value: string) =>
    value.replace(/((?:\\[\da-f]{2})+)|\\(.)/gi, (_, hex: string | undefined, character: string) =>
      hex ? Buffer.from(hex.replaceAll('\\', ''), 'hex').toString() : character,
    )
  const fields = (text.match(/(?:\\.|[^,\\])+/g) ?? []).map((field): NameField => {
    const [, name, value] = /^\s*([\w.]+)\s*=\s*((?:\\.|[^+\\])*)$/.exec(field) ?? []
    if (name && value) return [name, unescaped(value)]
    const hint = 'Write it as in CN=web,O=Example, with a backslash before a comma or a plus sign in a value.'
    throw new ParameterError(parameter, `cannot parse the name "${text}" in ${parameter}`, hint)
  })
  return fields.reverse()
}
