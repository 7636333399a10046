import { isDeepStrictEqual } from 'node:util'
import { hostPath, lines, option, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, listOf, oneOf, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { octal } from '../shared/file-status.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { survey } from '../shared/survey.ts'
import { failWhenApplied, MissingInput, orMissing, readInput, type Source, sourceOf } from './inputs.ts'
import {
  COLLECTIONS,
  keep,
  observeOutput,
  outputParams,
  privately,
  remove,
  replace,
  secretContent,
  summaryDifference,
  withDraft,
} from './output-file.ts'
import {
  keyParams,
  mustOpen,
  NEEDS_OPENSSL,
  outputOf,
  PASSPHRASE,
  passphraseParam,
  requireKey,
  runWithKey,
  withPassphrase,
} from './private-key.ts'
import { pemBlocks, toPem } from './x509/der.ts'
import { nameText } from './x509/distinguished-name.ts'
import { CERTIFICATE, decodeCertificate } from './x509/documents.ts'
import { isSameKey } from './x509/public-key.ts'

const PARSE = 'Run openssl pkcs12 in a command task, or run with --with-ansible.'
const USUAL_MODE = 0o400

const params = {
  ...outputParams,
  action: refused(PARSE, 'export'),
  src: refused(PARSE),
  friendly_name: text().aliases('name'),
  passphrase: passphraseParam(),
  ...keyParams,
  certificate_path: path(),
  certificate_content: text(),
  other_certificates: listOf(path()).aliases('ca_certificates'),
  other_certificates_content: listOf(text()),
  other_certificates_parse_all: boolean().default(false).describe('Take all certificates of each, and not the first.'),
  encryption_level: oneOf('auto', 'compatibility2022')
    .default('auto')
    .describe('With a passphrase, `auto` is AES-256, and `compatibility2022` is 3DES for old readers.'),
  iter_size: integer().describe("Rounds of key derivation, which needs OpenSSL 3. By default, openssl's own number."),
  maciter_size: refused('Give iter_size.', 1),
}
type Args = Arguments<typeof params>

async function readInputs(host: Host, args: Args) {
  const { other_certificates: paths = [], other_certificates_content: contents = [] } = args
  const sources: Source[] = [
    ...paths.map((path) => ({ parameter: 'other_certificates', path })),
    ...contents.map((content) => ({ parameter: 'other_certificates_content', content })),
  ]
  const decodeOthers = (content: Buffer) =>
    (args.other_certificates_parse_all ? pemBlocks(content, CERTIFICATE) : [content]).map(decodeCertificate)
  const [keySource, ownSource] = [sourceOf(args, 'privatekey_'), sourceOf(args, 'certificate_')]
  const [key, own, ...others] = await Promise.all([
    keySource && requireKey(host, { ...keySource, passphrase: args.privatekey_passphrase }),
    ownSource && readInput(host, ownSource, 'certificate', decodeCertificate),
    ...sources.map((source) => readInput(host, source, 'certificate', decodeOthers)),
  ])
  return { key, own, certificates: [...(own ? [own] : []), ...others.flat()] }
}
type Inputs = Awaited<ReturnType<typeof readInputs>>

/** What the bundle holds, or `undefined` if it is not there or does not open with the passphrase. */
async function readBundle(host: Host, { path, passphrase }: Args) {
  const file = hostPath(path)
  const open = sh`openssl pkcs12 -in ${file} -passin ${PASSPHRASE}`
  const { certificates, publicKey, keyName } = await survey(
    host,
    {
      certificates: sh`[ -f ${file} ] && { ${lines([mustOpen(file), NEEDS_OPENSSL, sh`${open} -nokeys`])}; }`,
      publicKey: sh`[ -f ${file} ] && ${open} -nocerts -nodes | openssl pkey -pubout`,
      keyName: sh`[ -f ${file} ] && ${open} -nocerts -nodes | LC_ALL=C grep -a '^    friendlyName: '`,
    },
    withPassphrase(passphrase),
  )
  if (!certificates.ok) return undefined
  return {
    certificates: pemBlocks(Buffer.from(certificates.text), CERTIFICATE).map(decodeCertificate),
    publicKey: pemBlocks(Buffer.from(publicKey.text), 'PUBLIC KEY')[0],
    name: /^ {4}friendlyName: (.*)/m.exec(keyName.text + certificates.text)?.[1],
  }
}

/** Some releases of openssl print only the low byte of each character of a name. */
const isSameName = (shown: string | undefined, wanted: string) =>
  shown === wanted || shown === Buffer.from(wanted, 'latin1').toString()

function write(host: Host, args: Args, file: FoundPath, { key, own, certificates }: Inputs) {
  const old = args.encryption_level === 'compatibility2022'
  const cipher = args.passphrase === undefined ? 'NONE' : old ? 'PBE-SHA1-3DES' : 'AES-256-CBC'
  const options = [
    ['-keypbe', cipher, '-certpbe', cipher, '-macalg', old ? 'sha1' : 'sha256', option('-iter', args.iter_size)],
    option(key ? '-name' : '-caname', key || own ? args.friendly_name : undefined),
    !key && '-nokeys',
    certificates.length === 0 && '-nocerts',
  ]
  return withDraft(host, file, args, async (draft) => {
    const [parts, bundle] = [literalPath(`${draft}.pem`), literalPath(draft)]
    // Apart, since the key and the bundle each have a passphrase.
    if (key) outputOf(await runWithKey(host, key.source, sh`umask 077; pkey >${parts}`), 'read the key')
    const script = sh`umask 077; cat >>${parts} || exit
openssl pkcs12 -export -in ${parts} -out ${bundle} -passout ${PASSPHRASE} ${options}`
    const stdin = certificates.map(({ bytes }) => toPem(CERTIFICATE, bytes)).join('')
    const made = await host.run(lines([NEEDS_OPENSSL, script]), { ...withPassphrase(args.passphrase), stdin })
    outputOf(made, `make ${file.path}`)
    const { content } = await observePath(host, draft, { literal: true, content: args.return_content })
    const written = await replace(host, file, { hostFile: draft }, privately(args, file, USUAL_MODE))
    return { ...written, pkcs12: content && secretContent(content, 'base64') }
  })
}

const summary = (name: string | undefined, hasKey: boolean, certificates: Inputs['certificates']) => ({
  name,
  key: hasKey ? 'yes' : 'no',
  certificates: certificates.map(({ subject, serial }) => `${nameText(subject)} (${serial.toString(16)})`).join('; '),
})

export const opensslPkcs12 = hostModule({
  name: 'openssl_pkcs12',
  collections: COLLECTIONS,
  summary: 'Bundle a key and its certificates as PKCS #12.',
  notes: ["The host's `openssl` makes the bundle, whose mode is 0400 by default. `action: parse` is refused."],
  isBeyond: (written) => written.get('action') === 'parse',
  params,

  async observe(host, args) {
    const present = args.state === 'present'
    const [file, inputs, old] = await Promise.all([
      observeOutput(host, args.path, present && args.return_content),
      present && orMissing(readInputs(host, args)),
      present ? readBundle(host, args) : undefined,
    ])
    return { file, inputs, old }
  },

  decide(args, { file, inputs, old }) {
    const { friendly_name: name, privatekey_path } = args
    const pkcs12 = args.return_content ? secretContent(file.content, 'base64') : undefined
    const about = { filename: file.path, privatekey_path, pkcs12 }
    if (!inputs) return remove(file, args, about)
    const fields = { ...about, mode: octal(privately(args, file, USUAL_MODE).mode) }
    if (!name) throw new ParameterError('friendly_name', 'the following are missing: friendly_name')
    if (inputs instanceof MissingInput) return failWhenApplied(inputs, fields)

    const { key, own, certificates } = inputs
    if (!key && certificates.length === 0) {
      const message = 'one of the following is required: privatekey_path, certificate_path, other_certificates'
      throw new ParameterError('path', message)
    }
    if (key && own && !isSameKey(key.publicKey, own.publicKey)) {
      const hint = 'Correct privatekey_path or certificate_path.'
      throw new MusterError('the private key does not belong to the certificate', { hint })
    }
    const asSet = (list: typeof certificates) => new Set(list.map(({ bytes }) => bytes.toString('hex')))
    const fits =
      old &&
      isDeepStrictEqual([old.publicKey, asSet(old.certificates)], [key?.publicKey.bytes, asSet(certificates)]) &&
      (!(key || own) || isSameName(old.name, name))
    if (fits && !args.force) return keep(file, privately(args, file, USUAL_MODE), fields)
    const before = old && summary(old.name, Boolean(old.publicKey), old.certificates)
    const differences = [summaryDifference(file, before, summary(name, Boolean(key), certificates))]
    return { changes: [(host) => write(host, args, file, inputs)], fields, differences }
  },
})
