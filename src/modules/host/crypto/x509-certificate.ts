import { randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import {
  failWhenApplied,
  MissingInput,
  orMissing,
  placeOf,
  readClock,
  readInput,
  requiredSource,
  sourceOf,
} from './inputs.ts'
import { COLLECTIONS, keep, observeOutput, outputParams, remove, replace, summaryDifference } from './output-file.ts'
import { keyParams, passphraseParam, requireKey, sign } from './private-key.ts'
import { decode, encode, plainField, sequence, TAG, toPem, unlessMalformed, unsigned } from './x509/der.ts'
import { summaryOf } from './x509/describe.ts'
import { decodeName, nameText } from './x509/distinguished-name.ts'
import {
  CERTIFICATE,
  type Certificate,
  certificateStatement,
  decodeCertificate,
  decodeRequest,
  type Request,
} from './x509/documents.ts'
import { EXTENSION, extensionValue } from './x509/extensions.ts'
import { isSameKey, keyIdentifier, resultNumber } from './x509/public-key.ts'
import { algorithmFor, isSignedBy } from './x509/signature.ts'
import { momentParam, parseMoment, timeText } from './x509/time.ts'

const ACME = 'Use certbot in a command task, or run with --with-ansible.'

const identifierPolicy = () =>
  oneOf('create_if_not_provided', 'always_create', 'never_create').default('create_if_not_provided')
const version = () => refused('A certificate has version 3.', 3)

const params = {
  ...outputParams,
  provider: oneOf('selfsigned', 'ownca', 'acme').map((provider, name) => {
    if (provider === 'acme') throw new ParameterError(name, 'muster does not support the provider acme', ACME)
    return provider
  }),
  ...keyParams,
  csr_path: path(),
  csr_content: text(),
  ignore_timestamps: boolean().default(true).describe('Other dates alone are no reason for a new certificate.'),
  selfsigned_not_before: momentParam('+0s').aliases('selfsigned_notBefore'),
  selfsigned_not_after: momentParam('+3650d').aliases('selfsigned_notAfter'),
  selfsigned_digest: text().default('sha256'),
  selfsigned_create_subject_key_identifier: identifierPolicy(),
  selfsigned_version: version(),
  ownca_path: path(),
  ownca_content: text(),
  ownca_privatekey_path: path(),
  ownca_privatekey_content: text().secret(),
  ownca_privatekey_passphrase: passphraseParam(),
  ownca_not_before: momentParam('+0s'),
  ownca_not_after: momentParam('+3650d'),
  ownca_digest: text().default('sha256'),
  ownca_create_subject_key_identifier: identifierPolicy(),
  ownca_create_authority_key_identifier: boolean().default(true),
  ownca_version: version(),
  acme_accountkey_path: refused(ACME),
  acme_challenge_path: refused(ACME),
  acme_chain: refused(ACME, false),
  acme_directory: refused(ACME, 'https://acme-v02.api.letsencrypt.org/directory'),
}
type Args = Arguments<typeof params>
type Provider = NonNullable<Args['provider']>

async function readInputs(host: Host, args: Args, provider: Provider) {
  const own = provider === 'ownca'
  const keySource = own ? sourceOf(args, 'privatekey_') : requiredSource(args, 'privatekey_')
  const requestSource = own ? requiredSource(args, 'csr_') : sourceOf(args, 'csr_')
  const authoritySource = own ? requiredSource(args, 'ownca_') : undefined
  const signerSource = own
    ? { ...requiredSource(args, 'ownca_privatekey_'), passphrase: args.ownca_privatekey_passphrase }
    : { ...requiredSource(args, 'privatekey_'), passphrase: args.privatekey_passphrase }
  const [request, authority, signer, ownKey, now] = await Promise.all([
    requestSource && readInput(host, requestSource, 'certificate signing request', decodeRequest),
    authoritySource && readInput(host, authoritySource, 'CA certificate', decodeCertificate),
    requireKey(host, signerSource),
    own && keySource && requireKey(host, { ...keySource, passphrase: args.privatekey_passphrase }),
    readClock(host),
  ])
  const key = own ? ownKey : signer
  if (key && request && !host.check && !isSameKey(key.publicKey, request.publicKey)) {
    const hint = `The certificate is for the key of the ${own ? 'request' : 'task'}.`
    host.warn(`the certificate signing request is not for the key in ${placeOf(key.source)}`, hint)
  }
  // RFC 5280 allows 20 bytes, and no negative number.
  return { provider, request, authority, signer, now, serial: unsigned(randomBytes(20)) >> 1n }
}
type Inputs = Awaited<ReturnType<typeof readInputs>>

const identifierOf = ({ extensions, publicKey }: Request) =>
  extensionValue(extensions, EXTENSION.subjectKey)?.body ?? keyIdentifier(publicKey)

function wantedCertificate(args: Args, { provider, request, authority, signer, now, serial }: Inputs): Certificate {
  const subject = request?.subject ?? decode(sequence())
  const publicKey = authority && request ? request.publicKey : signer.publicKey
  const extensions = new Map(request?.extensions)
  const add = (id: string, value: Buffer) => extensions.set(id, { critical: false, value })
  const policy = args[`${provider}_create_subject_key_identifier`]
  if (policy === 'always_create' || (policy !== 'never_create' && !extensions.has(EXTENSION.subjectKey))) {
    add(EXTENSION.subjectKey, encode(TAG.octets, keyIdentifier(publicKey)))
  }
  if (authority && args.ownca_create_authority_key_identifier) {
    add(EXTENSION.authorityKey, sequence(encode(plainField(0), identifierOf(authority))))
  }
  const timeOf = (name: `${Provider}_not_${'before' | 'after'}`) => parseMoment(args[name], name)(now)
  const [notBefore, notAfter] = [timeOf(`${provider}_not_before`), timeOf(`${provider}_not_after`)]
  return {
    version: 3,
    serial,
    issuer: authority?.subject ?? subject,
    notBefore,
    notAfter,
    subject,
    publicKey,
    extensions,
  }
}

function saysTheSame(one: Certificate, other: Certificate, withDates: boolean): boolean {
  const meaning = ({ subject, issuer, publicKey, extensions, notBefore, notAfter }: Certificate) => [
    [subject, issuer].map(decodeName),
    publicKey.bytes,
    extensions,
    withDates && [notBefore, notAfter],
  ]
  return isDeepStrictEqual(meaning(one), meaning(other))
}

const datesOf = ({ notBefore, notAfter }: Certificate) => ({
  notBefore: timeText(notBefore),
  notAfter: timeText(notAfter),
})
const summary = (each: Certificate) => ({ issuer: nameText(each.issuer), ...summaryOf(each), ...datesOf(each) })
const resultOf = (each: Certificate) => ({ ...datesOf(each), serial_number: resultNumber(each.serial) })

export const x509Certificate = hostModule({
  name: 'x509_certificate',
  aliases: ['openssl_certificate'],
  collections: COLLECTIONS,
  summary: 'Make a certificate that signs itself, or that your own CA signs.',
  notes: [
    "The host's `openssl` signs it, so the key stays there. Ed25519 and Ed448 keys need OpenSSL 3.",
    'As in Ansible, a certificate is not renewed because it has expired. The provider `acme` is refused.',
    'Under `--check`, a key, request or CA that does not exist yet counts as a change, where Ansible fails.',
  ],
  isBeyond: (written) => written.get('provider') === 'acme',
  params,

  async observe(host, args) {
    const provider = args.state === 'present' ? args.provider : false
    if (provider === undefined) throw new ParameterError('provider', 'the following are missing: provider')
    const [file, inputs] = await Promise.all([
      observeOutput(host, args.path, provider !== false),
      provider ? orMissing(readInputs(host, args, provider)) : undefined,
    ])
    return { file, inputs }
  },

  decide(args, { file, inputs }) {
    const { content } = file
    const returned = (text: Buffer | string | undefined) =>
      args.return_content && { certificate: text?.toString() ?? null }
    const about = {
      filename: file.path,
      privatekey: args.privatekey_path ?? null,
      csr: args.csr_path ?? null,
      ...returned(content),
    }
    if (!inputs) return remove(file, args, about)
    if (inputs instanceof MissingInput) return failWhenApplied(inputs, about)

    const { provider, authority, signer } = inputs
    if (authority && !isSameKey(authority.publicKey, signer.publicKey)) {
      const hint = 'Correct ownca_path or ownca_privatekey_path.'
      throw new MusterError('the CA private key does not belong to the CA certificate', { hint })
    }
    const fields = {
      ...about,
      ...(authority && { ca_cert: args.ownca_path ?? null, ca_privatekey: args.ownca_privatekey_path ?? null }),
    }
    const algorithm = algorithmFor(signer.publicKey, args[`${provider}_digest`], `${provider}_digest`)
    const wanted = wantedCertificate(args, inputs)
    const old = content && unlessMalformed(() => decodeCertificate(content))
    if (old && !args.force && saysTheSame(old, wanted, !args.ignore_timestamps) && isSignedBy(old, signer.publicKey)) {
      return keep(file, args, { ...fields, ...resultOf(old) })
    }
    if (wanted.notAfter < wanted.notBefore) {
      const message = `the certificate would end at ${timeText(wanted.notAfter)}, before it starts`
      throw new ParameterError(`${provider}_not_after`, message, `Give an earlier ${provider}_not_before.`)
    }
    async function write(host: Host) {
      const pem = toPem(CERTIFICATE, await sign(host, signer, certificateStatement(wanted, algorithm), algorithm))
      return { ...(await replace(host, file, pem, args)), ...returned(pem) }
    }
    const differences = [summaryDifference(file, old && summary(old), summary(wanted))]
    return { changes: [write], fields: { ...fields, ...resultOf(wanted) }, differences }
  },
})
