import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { oneOf } from '../../sdk/params.ts'
import { contentDifference } from '../shared/file-difference.ts'
import { failWhenApplied, MissingInput, orMissing, requiredSource } from './inputs.ts'
import { COLLECTIONS, keep, observeOutput, outputParams, remove, replace } from './output-file.ts'
import { type KeySource, keyParams, requireKey } from './private-key.ts'
import { parsePublicLine, sshFormOf } from './ssh-key.ts'
import { pemBlocks } from './x509/der.ts'
import { fingerprints, publicPem } from './x509/public-key.ts'

async function publicHalf(host: Host, source: KeySource, format: 'PEM' | 'OpenSSH') {
  const { publicKey } = await requireKey(host, source)
  const text = format === 'PEM' ? publicPem(publicKey) : await sshFormOf(publicPem(publicKey))
  if (text) return { bytes: publicKey.bytes, text }
  throw new MusterError(`OpenSSH has no form for this ${publicKey.type} key`, { hint: 'Use "format: PEM".' })
}

export const opensslPublickey = hostModule({
  name: 'openssl_publickey',
  collections: COLLECTIONS,
  summary: "Write a private key's public key.",
  params: { ...outputParams, ...keyParams, format: oneOf('PEM', 'OpenSSH').default('PEM') },

  async observe(host, args) {
    const present = args.state === 'present'
    const source = present && { ...requiredSource(args, 'privatekey_'), passphrase: args.privatekey_passphrase }
    const [file, wanted] = await Promise.all([
      observeOutput(host, args.path, present),
      source && orMissing(publicHalf(host, source, args.format)),
    ])
    return { file, wanted }
  },

  decide(args, { file, wanted }) {
    const { format, privatekey_path = null } = args
    const about = { privatekey: privatekey_path, filename: file.path, format, fingerprint: {} }
    if (!wanted) return remove(file, args, about)
    if (wanted instanceof MissingInput) return failWhenApplied(wanted, about)
    const { content = Buffer.alloc(0) } = file
    const holdsIt =
      format === 'PEM'
        ? pemBlocks(content, 'PUBLIC KEY')[0]?.equals(wanted.bytes)
        : parsePublicLine(content.toString())?.key === wanted.text
    const fieldsWith = (text: string) => ({
      ...about,
      fingerprint: fingerprints(wanted.bytes),
      publickey: args.return_content ? text : undefined,
    })
    if (holdsIt && !args.force) return keep(file, args, fieldsWith(content.toString()))
    // A path that was mistyped may hold a private key.
    const shown = content.includes('PRIVATE KEY') ? Buffer.alloc(0) : content
    return {
      changes: [(host) => replace(host, file, wanted.text, args)],
      fields: fieldsWith(wanted.text),
      differences: [contentDifference(file.path, shown, Buffer.from(wanted.text))],
    }
  },
})
