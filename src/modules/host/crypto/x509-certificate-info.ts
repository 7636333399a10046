import type { Fields } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { dictionary, oneOf, path, text } from '../../sdk/params.ts'
import { readClock, readInput, requiredSource } from './inputs.ts'
import { backendParam, COLLECTIONS } from './output-file.ts'
import { extensionFields } from './x509/describe.ts'
import { decodeName } from './x509/distinguished-name.ts'
import { type Certificate, decodeCertificate } from './x509/documents.ts'
import { fingerprints, publicPem, resultNumber } from './x509/public-key.ts'
import { algorithmName, type Signed } from './x509/signature.ts'
import { parseMoment, timeText } from './x509/time.ts'

function fieldsOf(certificate: Certificate & Signed, unicode: boolean): Fields {
  const { publicKey, extensions } = certificate
  const [subject, issuer] = [decodeName(certificate.subject), decodeName(certificate.issuer)]
  const encoded = [...extensions].map(([id, { critical, value }]) => [
    id,
    { critical, value: value.toString('base64') },
  ])
  return {
    version: certificate.version,
    serial_number: resultNumber(certificate.serial),
    signature_algorithm: algorithmName(certificate.algorithm),
    subject: Object.fromEntries(subject),
    subject_ordered: subject,
    issuer: Object.fromEntries(issuer),
    issuer_ordered: issuer,
    not_before: timeText(certificate.notBefore),
    not_after: timeText(certificate.notAfter),
    public_key: publicPem(publicKey),
    public_key_type: publicKey.type,
    public_key_data: publicKey.data,
    public_key_fingerprints: fingerprints(publicKey.bytes),
    fingerprints: fingerprints(certificate.bytes),
    ...extensionFields(extensions, unicode),
    extensions_by_oid: Object.fromEntries(encoded),
  }
}

export const x509CertificateInfo = hostModule({
  name: 'x509_certificate_info',
  aliases: ['openssl_certificate_info'],
  collections: COLLECTIONS,
  summary: "Read a certificate's names, dates, key and extensions.",
  notes: ['The host needs no `openssl`. Of a file with several certificates, the first is read.'],
  leavesHostAlone: true,
  params: {
    path: path(),
    content: text(),
    valid_at: dictionary()
      .map((times, name) => [...times].map(([key, time]) => [toText(key), parseMoment(toText(time), name)] as const))
      .describe('Names for times such as `+30d`. The result says for each whether the certificate is valid then.'),
    name_encoding: oneOf('ignore', 'idna', 'unicode').default('ignore'),
    select_crypto_backend: backendParam,
  },

  async act(host, args) {
    const read = (content: Buffer) => {
      const certificate = decodeCertificate(content)
      return { ...certificate, fields: fieldsOf(certificate, args.name_encoding === 'unicode') }
    }
    const [{ notBefore, notAfter, fields }, now] = await Promise.all([
      readInput(host, requiredSource(args, ''), 'certificate', read),
      readClock(host),
    ])
    const validity = (args.valid_at ?? []).map(([name, at]) => [name, notBefore <= at(now) && at(now) <= notAfter])
    return { fields: { changed: false, ...fields, expired: notAfter < now, valid_at: Object.fromEntries(validity) } }
  },
})
