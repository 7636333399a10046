import { decode, type Element, encode, oid, oidOf, partsOf, partTagged, required, sequence, TAG, TRUE } from './der.ts'

export const EXTENSION = {
  subjectKey: '2.5.29.14',
  keyUsage: '2.5.29.15',
  altNames: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  nameConstraints: '2.5.29.30',
  revocationLists: '2.5.29.31',
  authorityKey: '2.5.29.35',
  keyPurposes: '2.5.29.37',
  authorityAccess: '1.3.6.1.5.5.7.1.1',
  tlsFeatures: '1.3.6.1.5.5.7.1.24',
} as const

/** The TLS feature of OCSP stapling. */
export const STATUS_REQUEST = 5n

export interface Extension {
  readonly critical: boolean
  readonly value: Buffer
}

/** By identifier. */
export type Extensions = ReadonlyMap<string, Extension>

export function decodeExtensions(list: Element | undefined): Extensions {
  const entries = partsOf(list).map((each) => {
    const critical = Boolean(partTagged(each, TAG.boolean)?.body[0])
    return [oidOf(partsOf(each)[0]), { critical, value: required(partTagged(each, TAG.octets)).body }] as const
  })
  return new Map(entries)
}

export function encodeExtensions(extensions: Extensions): Buffer {
  const encoded = [...extensions].map(([id, { critical, value }]) =>
    sequence(oid(id), critical && TRUE, encode(TAG.octets, value)),
  )
  return sequence(...encoded)
}

export function extensionValue(extensions: Extensions, id: string): Element | undefined {
  const extension = extensions.get(id)
  return extension && decode(extension.value)
}
