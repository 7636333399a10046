import { isDeepStrictEqual } from 'node:util'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { refused, text } from '../../sdk/params.ts'
import { failWhenApplied, MissingInput, orMissing, requiredSource } from './inputs.ts'
import { COLLECTIONS, keep, observeOutput, outputParams, remove, replace, summaryDifference } from './output-file.ts'
import { keyParams, requireKey, sign } from './private-key.ts'
import { altNamesOf, extensionsOf, requestParams, subjectOf } from './request-params.ts'
import { decode, type Element, partsOf, toPem, unlessMalformed } from './x509/der.ts'
import { summaryOf } from './x509/describe.ts'
import { decodeName, encodeName } from './x509/distinguished-name.ts'
import { decodeRequest, REQUEST, type Request, requestStatement } from './x509/documents.ts'
import { EXTENSION, type Extensions } from './x509/extensions.ts'
import { isSameKey, keyIdentifier } from './x509/public-key.ts'
import { algorithmFor, isSignedBy } from './x509/signature.ts'

const inAnyOrder = (list: Element) => new Set(partsOf(list).map(({ bytes }) => bytes.toString('hex')))

/** What counts of the extensions whose lists have no order. */
const UNORDERED: Readonly<Record<string, (value: Element) => unknown>> = {
  [EXTENSION.altNames]: inAnyOrder,
  [EXTENSION.keyPurposes]: inAnyOrder,
  [EXTENSION.nameConstraints]: (value) => partsOf(value).map((subtrees) => [subtrees.tag, inAnyOrder(subtrees)]),
}

/** An extension that no parameter gives is no reason for a change. */
const MANAGED = Object.values(EXTENSION).filter((id) => id !== EXTENSION.authorityAccess)

function meaningOf(extensions: Extensions, id: string) {
  const { critical, value } = extensions.get(id) ?? {}
  return value && [critical, UNORDERED[id]?.(decode(value)) ?? value]
}

function saysTheSame(one: Request, other: Request, ordered: boolean): boolean {
  const meaning = ({ subject, extensions }: Request) => [
    ordered ? decodeName(subject) : new Set(decodeName(subject).map(String)),
    MANAGED.map((id) => meaningOf(extensions, id)),
  ]
  const same = unlessMalformed(() => isDeepStrictEqual(meaning(one), meaning(other))) ?? false
  return same && isSameKey(one.publicKey, other.publicKey)
}

export const opensslCsr = hostModule({
  name: 'openssl_csr',
  collections: COLLECTIONS,
  summary: 'Make a certificate signing request.',
  notes: [
    "The host's `openssl` signs it, so the key stays there. Ed25519 and Ed448 keys need OpenSSL 3.",
    'Another `digest` alone is no reason for a change.',
  ],
  params: {
    ...outputParams,
    ...keyParams,
    digest: text().default('sha256'),
    version: refused('A request has only version 1.', 1),
    ...requestParams,
  },

  async observe(host, args) {
    const present = args.state === 'present'
    const source = present && { ...requiredSource(args, 'privatekey_'), passphrase: args.privatekey_passphrase }
    const [file, key] = await Promise.all([
      observeOutput(host, args.path, present),
      source && orMissing(requireKey(host, source)),
    ])
    return { file, key }
  },

  decide(args, { file, key }) {
    const subject = subjectOf(args)
    const returned = (content: Buffer | string | undefined) =>
      args.return_content && { csr: content?.toString() ?? null }
    const fields = {
      filename: file.path,
      privatekey: args.privatekey_path ?? null,
      subject,
      subjectAltName: altNamesOf(args) ?? null,
      keyUsage: args.key_usage ?? null,
      extendedKeyUsage: args.extended_key_usage ?? null,
      basicConstraints: args.basic_constraints ?? null,
      ocspMustStaple: args.ocsp_must_staple,
      name_constraints_permitted: args.name_constraints_permitted ?? [],
      name_constraints_excluded: args.name_constraints_excluded ?? [],
      ...returned(file.content),
    }
    if (!key) return remove(file, args, fields)
    const extensions = extensionsOf(args, key instanceof MissingInput ? undefined : keyIdentifier(key.publicKey))
    if (key instanceof MissingInput) return failWhenApplied(key, fields)

    const { publicKey } = key
    const algorithm = algorithmFor(publicKey, args.digest, 'digest')
    const wanted = { subject: decode(encodeName(subject, 'subject')), publicKey, extensions }
    const { content } = file
    const old = content && unlessMalformed(() => decodeRequest(content))
    const fits = old && saysTheSame(old, wanted, Boolean(args.subject_ordered?.length)) && isSignedBy(old, publicKey)
    if (fits && !args.force) return keep(file, args, fields)
    const write = async (host: Host) => {
      const pem = toPem(REQUEST, await sign(host, key, requestStatement(wanted), algorithm))
      return { ...(await replace(host, file, pem, args)), ...returned(pem) }
    }
    return {
      changes: [write],
      fields,
      differences: [summaryDifference(file, old && summaryOf(old), summaryOf(wanted))],
    }
  },
})
