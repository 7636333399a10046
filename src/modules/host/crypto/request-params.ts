// What a certificate signing request says: its parameters, and their encoding.

import { toText } from '../../../python/text.ts'
import { type Arguments, anything, boolean, dictionary, listOf, oneOf, record, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import {
  encode,
  flags,
  integer,
  nestedField,
  oid,
  type Part,
  parseColonHex,
  plainField,
  sequence,
  TAG,
  TRUE,
} from './x509/der.ts'
import { encodeField, type NameField, parseNameText } from './x509/distinguished-name.ts'
import { EXTENSION, type Extension, type Extensions, STATUS_REQUEST } from './x509/extensions.ts'
import { encodeGeneralName } from './x509/general-name.ts'
import { KEY_PURPOSES, KEY_USAGES, oidNamed, unknownName } from './x509/vocabulary.ts'

/** In the order of their bits, from the second. */
const REASONS = [
  'key_compromise',
  'ca_compromise',
  'affiliation_changed',
  'superseded',
  'cessation_of_operation',
  'certificate_hold',
  'privilege_withdrawn',
  'aa_compromise',
]

const texts = () => listOf(text())
const off = () => boolean().default(false)

const keyIdentifierParam = () =>
  text()
    .map((value, name) => {
      const bytes = parseColonHex(value)
      if (bytes || value === '') return bytes
      throw new ParameterError(name, `${name} must be bytes in hexadecimal, as in 00:1a:ff`)
    })
    .describe('Bytes in hexadecimal, as in `00:1a:ff`.')

/** A serial number has up to 20 bytes, which `integer` would round. */
const serialParam = anything().map((value, name) => {
  if (/^\d+$/.test(toText(value))) return BigInt(toText(value))
  throw new ParameterError(name, `${name} must be a whole number that is not negative`)
})

const distributionPoint = record({
  full_name: texts(),
  relative_name: texts(),
  crl_issuer: texts(),
  reasons: listOf(oneOf(...REASONS)),
})

export const requestParams = {
  common_name: text().aliases('CN', 'commonName'),
  country_name: text().aliases('C', 'countryName'),
  state_or_province_name: text().aliases('ST', 'stateOrProvinceName'),
  locality_name: text().aliases('L', 'localityName'),
  organization_name: text().aliases('O', 'organizationName'),
  organizational_unit_name: text().aliases('OU', 'organizationalUnitName'),
  email_address: text().aliases('E', 'emailAddress'),
  subject: dictionary().describe(
    'More fields, each with a value or a list of them. Their order is no reason for a change.',
  ),
  subject_ordered: listOf(dictionary()).describe('All fields in their order, as dictionaries of one key.'),
  subject_alt_name: texts()
    .aliases('subjectAltName')
    .describe('Each starts with `DNS:`, `IP:`, `email:`, `URI:`, `RID:`, `dirName:` or `otherName:`.'),
  subject_alt_name_critical: off().aliases('subjectAltName_critical'),
  use_common_name_for_san: boolean()
    .default(true)
    .aliases('useCommonNameForSAN')
    .describe('With no `subject_alt_name`, the common name is the one `DNS:` name.'),
  key_usage: texts().aliases('keyUsage'),
  key_usage_critical: off().aliases('keyUsage_critical'),
  extended_key_usage: texts().aliases('extKeyUsage', 'extendedKeyUsage'),
  extended_key_usage_critical: off().aliases('extKeyUsage_critical', 'extendedKeyUsage_critical'),
  basic_constraints: texts().aliases('basicConstraints').describe('`CA:TRUE` or `CA:FALSE`, and `pathlen:N`.'),
  basic_constraints_critical: off().aliases('basicConstraints_critical'),
  ocsp_must_staple: off().aliases('ocspMustStaple'),
  ocsp_must_staple_critical: off().aliases('ocspMustStaple_critical'),
  name_constraints_permitted: texts(),
  name_constraints_excluded: texts(),
  name_constraints_critical: off(),
  create_subject_key_identifier: off(),
  subject_key_identifier: keyIdentifierParam(),
  authority_key_identifier: keyIdentifierParam(),
  authority_cert_issuer: texts(),
  authority_cert_serial_number: serialParam,
  crl_distribution_points: listOf(distributionPoint),
}
type Args = Arguments<typeof requestParams>

const SUBJECT_PARAMS = {
  C: 'country_name',
  ST: 'state_or_province_name',
  L: 'locality_name',
  O: 'organization_name',
  OU: 'organizational_unit_name',
  CN: 'common_name',
  emailAddress: 'email_address',
} as const

export function subjectOf(args: Args): NameField[] {
  const { subject = new Map(), subject_ordered: ordered = [] } = args
  const checked = (parameter: string, name: string, value: string): NameField[] => {
    if (value === '') return []
    encodeField([name, value], parameter)
    return [[name, value]]
  }
  const fieldsIn = (parameter: string, fields: typeof subject) =>
    [...fields].flatMap(([name, values]) =>
      [values ?? []].flat().flatMap((value) => checked(parameter, toText(name), toText(value))),
    )
  const loose = [
    ...Object.entries(SUBJECT_PARAMS).flatMap(([name, parameter]) => checked(parameter, name, args[parameter] ?? '')),
    ...fieldsIn('subject', subject),
  ]
  if (ordered.length === 0) return loose
  if (loose.length > 0) {
    throw new ParameterError('subject_ordered', 'subject_ordered and the other subject fields are mutually exclusive')
  }
  if (ordered.some(({ size }) => size !== 1)) {
    throw new ParameterError('subject_ordered', 'each entry of subject_ordered must have exactly one key')
  }
  return ordered.flatMap((entry) => fieldsIn('subject_ordered', entry))
}

export function altNamesOf(args: Args): string[] | undefined {
  const common = subjectOf(args).find(([name]) => name === 'CN' || name === 'commonName')
  const useCommon = common && args.use_common_name_for_san && !args.subject_alt_name?.length
  return useCommon ? [`DNS:${common[1]}`] : args.subject_alt_name
}

/** Nothing for a list that is empty. */
const ifAny = (tag: number, parts: readonly Part[] = []) => parts.some(Boolean) && encode(tag, ...parts)

const names = (list: readonly string[] | undefined, parameter: string) =>
  list?.map((name) => encodeGeneralName(name, parameter))

function keyUsage({ key_usage: given = [] }: Args): Part {
  const bits = given.map((name) => {
    const bit = KEY_USAGES.findIndex((spellings) => spellings.includes(name))
    if (bit < 0) throw unknownName('key_usage', name, KEY_USAGES)
    return bit
  })
  return bits.length > 0 && flags(bits)
}

function basicConstraints({ basic_constraints: given = [] }: Args): Part {
  const isAuthority = given.includes('CA:TRUE')
  const unfit = given.find((each) => !(isAuthority ? /^(CA:TRUE|pathlen:\d+)$/ : /^CA:FALSE$/).test(each))
  if (unfit !== undefined) {
    const hint = 'Give CA:FALSE, or CA:TRUE and perhaps pathlen:N.'
    throw new ParameterError('basic_constraints', `cannot use "${unfit}" in basic_constraints`, hint)
  }
  const depth = given.findLast((each) => each.startsWith('pathlen:'))?.slice('pathlen:'.length)
  return given.length > 0 && sequence(isAuthority && TRUE, depth !== undefined && integer(BigInt(depth)))
}

function nameConstraints(args: Args): Part {
  const subtrees = (['name_constraints_permitted', 'name_constraints_excluded'] as const).map((parameter, index) =>
    ifAny(
      nestedField(index),
      names(args[parameter], parameter)?.map((name) => sequence(name)),
    ),
  )
  return ifAny(TAG.sequence, subtrees)
}

function authorityKey(args: Args): Part {
  const { authority_key_identifier: id, authority_cert_serial_number: serial } = args
  const issuer = ifAny(nestedField(1), names(args.authority_cert_issuer, 'authority_cert_issuer'))
  if (Boolean(issuer) !== (serial !== undefined)) {
    const message = 'parameters are required together: authority_cert_issuer, authority_cert_serial_number'
    throw new ParameterError(issuer ? 'authority_cert_issuer' : 'authority_cert_serial_number', message)
  }
  return ifAny(TAG.sequence, [
    id && encode(plainField(0), id),
    issuer,
    serial !== undefined && integer(serial, plainField(2)),
  ])
}

function revocationLists({ crl_distribution_points: points = [] }: Args): Part {
  const parameter = 'crl_distribution_points'
  const encoded = points.map(({ full_name, relative_name = [], crl_issuer, reasons = [] }) => {
    const fields = relative_name.flatMap((name) => parseNameText(name.replace(/^\//, ''), parameter))
    const full = ifAny(nestedField(0), names(full_name, parameter))
    const relative = ifAny(nestedField(1), fields.map((field) => encodeField(field, parameter)).sort(Buffer.compare))
    const issuer = ifAny(nestedField(2), names(crl_issuer, parameter))
    if (full && relative)
      throw new ParameterError(parameter, 'parameters are mutually exclusive: full_name|relative_name')
    if (!full && !relative && !issuer) {
      throw new ParameterError(parameter, 'one of the following is required: full_name, relative_name, crl_issuer')
    }
    const bits = reasons.map((reason) => REASONS.indexOf(reason) + 1)
    return sequence(ifAny(nestedField(0), [full, relative]), bits.length > 0 && flags(bits, plainField(1)), issuer)
  })
  return ifAny(TAG.sequence, encoded)
}

/** `ownIdentifier` is that of the request's key. */
export function extensionsOf(args: Args, ownIdentifier: Buffer | undefined): Extensions {
  if (args.create_subject_key_identifier && args.subject_key_identifier) {
    const message = 'parameters are mutually exclusive: create_subject_key_identifier|subject_key_identifier'
    throw new ParameterError('subject_key_identifier', message)
  }
  const identifier = args.create_subject_key_identifier ? ownIdentifier : args.subject_key_identifier
  const purposes = args.extended_key_usage?.map((name) => oid(oidNamed(KEY_PURPOSES, name, 'extended_key_usage')))
  const all: [id: string, value: Part, critical?: boolean][] = [
    [
      EXTENSION.altNames,
      ifAny(TAG.sequence, names(altNamesOf(args), 'subject_alt_name')),
      args.subject_alt_name_critical,
    ],
    [EXTENSION.keyUsage, keyUsage(args), args.key_usage_critical],
    [EXTENSION.keyPurposes, ifAny(TAG.sequence, purposes), args.extended_key_usage_critical],
    [EXTENSION.basicConstraints, basicConstraints(args), args.basic_constraints_critical],
    [EXTENSION.tlsFeatures, args.ocsp_must_staple && sequence(integer(STATUS_REQUEST)), args.ocsp_must_staple_critical],
    [EXTENSION.nameConstraints, nameConstraints(args), args.name_constraints_critical],
    [EXTENSION.subjectKey, ifAny(TAG.octets, [identifier])],
    [EXTENSION.authorityKey, authorityKey(args)],
    [EXTENSION.revocationLists, revocationLists(args)],
  ]
  return new Map(
    all.flatMap(([id, value, critical = false]): [string, Extension][] => (value ? [[id, { critical, value }]] : [])),
  )
}
