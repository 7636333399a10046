import { didYouMean } from '../../../../core/nearest.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { isOid } from './der.ts'

/** The names of object identifiers. The first of each is the one that results show. */
type Vocabulary = Readonly<Record<string, readonly string[]>>

export const NAME_ATTRIBUTES: Vocabulary = {
  '2.5.4.3': ['commonName', 'CN'],
  '2.5.4.4': ['surname', 'SN'],
  '2.5.4.5': ['serialNumber'],
  '2.5.4.6': ['countryName', 'C'],
  '2.5.4.7': ['localityName', 'L'],
  '2.5.4.8': ['stateOrProvinceName', 'ST'],
  '2.5.4.9': ['streetAddress', 'street'],
  '2.5.4.10': ['organizationName', 'O'],
  '2.5.4.11': ['organizationalUnitName', 'OU'],
  '2.5.4.12': ['title'],
  '2.5.4.13': ['description'],
  '2.5.4.15': ['businessCategory'],
  '2.5.4.16': ['postalAddress'],
  '2.5.4.17': ['postalCode'],
  '2.5.4.18': ['postOfficeBox'],
  '2.5.4.20': ['telephoneNumber'],
  '2.5.4.41': ['name'],
  '2.5.4.42': ['givenName', 'GN'],
  '2.5.4.43': ['initials'],
  '2.5.4.44': ['generationQualifier'],
  '2.5.4.46': ['dnQualifier'],
  '2.5.4.65': ['pseudonym'],
  '2.5.4.72': ['role'],
  '2.5.4.97': ['organizationIdentifier'],
  '0.9.2342.19200300.100.1.1': ['userId', 'UID', 'userID'],
  '0.9.2342.19200300.100.1.25': ['domainComponent', 'DC'],
  '1.2.840.113549.1.9.1': ['emailAddress'],
  '1.2.840.113549.1.9.2': ['unstructuredName'],
  '1.3.6.1.4.1.311.60.2.1.1': ['jurisdictionLocalityName', 'jurisdictionL'],
  '1.3.6.1.4.1.311.60.2.1.2': ['jurisdictionStateOrProvinceName', 'jurisdictionST'],
  '1.3.6.1.4.1.311.60.2.1.3': ['jurisdictionCountryName', 'jurisdictionC'],
}

export const KEY_PURPOSES: Vocabulary = {
  '1.3.6.1.5.5.7.3.1': ['TLS Web Server Authentication', 'serverAuth'],
  '1.3.6.1.5.5.7.3.2': ['TLS Web Client Authentication', 'clientAuth'],
  '1.3.6.1.5.5.7.3.3': ['Code Signing', 'codeSigning'],
  '1.3.6.1.5.5.7.3.4': ['E-mail Protection', 'emailProtection'],
  '1.3.6.1.5.5.7.3.5': ['IPSec End System', 'ipsecEndSystem'],
  '1.3.6.1.5.5.7.3.6': ['IPSec Tunnel', 'ipsecTunnel'],
  '1.3.6.1.5.5.7.3.7': ['IPSec User', 'ipsecUser'],
  '1.3.6.1.5.5.7.3.8': ['Time Stamping', 'timeStamping'],
  '1.3.6.1.5.5.7.3.9': ['OCSP Signing', 'OCSPSigning'],
  '1.3.6.1.5.5.7.3.10': ['dvcs', 'DVCS'],
  '1.3.6.1.5.5.7.3.17': ['ipsec Internet Key Exchange', 'ipsecIKE'],
  '1.3.6.1.5.5.7.3.21': ['SSH Client', 'secureShellClient'],
  '1.3.6.1.5.5.7.3.22': ['SSH Server', 'secureShellServer'],
  '1.3.6.1.5.2.3.4': ['PKINIT Client Auth', 'pkInitClientAuth'],
  '1.3.6.1.5.2.3.5': ['Signing KDC Response', 'pkInitKDC'],
  '1.3.6.1.4.1.311.10.3.3': ['Microsoft Server Gated Crypto', 'msSGC'],
  '1.3.6.1.4.1.311.10.3.4': ['Microsoft Encrypted File System', 'msEFS'],
  '1.3.6.1.4.1.311.20.2.2': ['Microsoft Smartcardlogin', 'msSmartcardLogin'],
  '2.16.840.1.113730.4.1': ['Netscape Server Gated Crypto', 'nsSGC'],
  '2.5.29.37.0': ['Any Extended Key Usage', 'anyExtendedKeyUsage'],
}

/** In the order of their bits. */
export const KEY_USAGES = [
  ['Digital Signature', 'digitalSignature'],
  ['Non Repudiation', 'nonRepudiation'],
  ['Key Encipherment', 'keyEncipherment'],
  ['Data Encipherment', 'dataEncipherment'],
  ['Key Agreement', 'keyAgreement'],
  ['Certificate Sign', 'keyCertSign'],
  ['CRL Sign', 'cRLSign'],
  ['Encipher Only', 'encipherOnly'],
  ['Decipher Only', 'decipherOnly'],
]

export const nameOf = (vocabulary: Vocabulary, oid: string): string => vocabulary[oid]?.[0] ?? oid

export function unknownName(parameter: string, name: string, known: readonly (readonly string[])[]): ParameterError {
  const hint = didYouMean(name, known.flat()) ?? `It takes: ${known.map((names) => names[1] ?? names[0]).join(', ')}.`
  return new ParameterError(parameter, `unknown name "${name}" in ${parameter}`, hint)
}

/** Takes a name, or the identifier itself. */
export function oidNamed(vocabulary: Vocabulary, name: string, parameter: string): string {
  const oid = isOid(name) ? name : Object.keys(vocabulary).find((each) => vocabulary[each]?.includes(name))
  if (!oid) throw unknownName(parameter, name, Object.values(vocabulary))
  return oid
}
