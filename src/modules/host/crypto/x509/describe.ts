import { type Fields, toValue } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import {
  colonHex,
  type Element,
  hasFlag,
  integerOf,
  nestedField,
  oidOf,
  partsOf,
  partTagged,
  plainField,
  TAG,
  unlessMalformed,
} from './der.ts'
import { nameText } from './distinguished-name.ts'
import type { Request } from './documents.ts'
import { EXTENSION, type Extensions, extensionValue, STATUS_REQUEST } from './extensions.ts'
import { generalNameText } from './general-name.ts'
import { keyIdentifier, keyText, resultNumber } from './public-key.ts'
import { KEY_PURPOSES, KEY_USAGES, nameOf } from './vocabulary.ts'

const ACCESS = { ocsp: '1.3.6.1.5.5.7.48.1', issuer: '1.3.6.1.5.5.7.48.2' }
const URI = plainField(6)

function basicConstraints(value: Element): string[] {
  const depth = partTagged(value, TAG.integer)
  const isAuthority = partTagged(value, TAG.boolean)?.body[0]
  return [isAuthority ? 'CA:TRUE' : 'CA:FALSE', ...(depth ? [`pathlen:${integerOf(depth)}`] : [])]
}

const keyUsages = (value: Element) => KEY_USAGES.flatMap(([name], at) => (hasFlag(value, at) ? [name] : [])).sort()

const keyPurposes = (value: Element) =>
  partsOf(value)
    .map((id) => nameOf(KEY_PURPOSES, oidOf(id)))
    .sort()

/** The extensions as Ansible's results name them. One that is absent is null. */
export function extensionFields(extensions: Extensions, unicode = false): Fields {
  const value = (id: string) => extensionValue(extensions, id)
  const ifThere = <T>(element: Element | undefined, read: (element: Element) => T) => (element ? read(element) : null)
  const both = <T>(key: string, id: string, read: (element: Element) => T) => ({
    [key]: ifThere(value(id), read),
    [`${key}_critical`]: extensions.get(id)?.critical ?? false,
  })
  const names = (list: Element) => partsOf(list).map((name) => generalNameText(name, unicode))
  const hex = ({ body }: Element) => colonHex(body)
  const ofAuthority = (tag: number) => partTagged(value(EXTENSION.authorityKey), tag)
  const places = partsOf(value(EXTENSION.authorityAccess)).map(partsOf)
  const uriOf = (method: string) =>
    places.find(([id, place]) => oidOf(id) === method && place?.tag === URI)?.[1]?.body.toString() ?? null
  return {
    ...both('key_usage', EXTENSION.keyUsage, keyUsages),
    ...both('extended_key_usage', EXTENSION.keyPurposes, keyPurposes),
    ...both('basic_constraints', EXTENSION.basicConstraints, basicConstraints),
    ...both('ocsp_must_staple', EXTENSION.tlsFeatures, (list) => partsOf(list).map(integerOf).includes(STATUS_REQUEST)),
    ...both('subject_alt_name', EXTENSION.altNames, names),
    subject_key_identifier: ifThere(value(EXTENSION.subjectKey), hex),
    authority_key_identifier: ifThere(ofAuthority(plainField(0)), hex),
    authority_cert_issuer: ifThere(ofAuthority(nestedField(1)), names),
    authority_cert_serial_number: ifThere(ofAuthority(plainField(2)), (serial) => resultNumber(integerOf(serial))),
    ocsp_uri: uriOf(ACCESS.ocsp),
    issuer_uri: uriOf(ACCESS.issuer),
  }
}

/** What `--diff` shows of a request or a certificate. */
export function summaryOf({ subject, publicKey, extensions }: Request): Record<string, string> {
  const { type, data } = publicKey
  const set = Object.entries(unlessMalformed(() => extensionFields(extensions)) ?? {}).filter(([, value]) => value)
  return {
    subject: nameText(subject),
    key: `${keyText(type, data.size ?? data.curve)} ${colonHex(keyIdentifier(publicKey))}`,
    ...Object.fromEntries(set.map(([name, value]) => [name, toText(toValue(value))])),
  }
}
