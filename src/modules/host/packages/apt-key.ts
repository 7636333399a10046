import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { addKey, readKeyrings, receiveKey, removeKey, trusts } from './apt/keyrings.ts'
import { hasId, type PublicKey, parseKeyId, requireKeys } from './keys/openpgp.ts'
import { readSource } from './source.ts'

const params = {
  id: text()
    .map(parseKeyId)
    .unsetIfEmpty()
    .describe("The key's fingerprint, or the end of it. It saves the download on later runs."),
  url: text().unsetIfEmpty(),
  data: text().unsetIfEmpty().describe('The armored key itself.'),
  file: path().unsetIfEmpty().describe('A key file on the host.'),
  keyserver: text().unsetIfEmpty().describe('Where to look `id` up.'),
  keyring: path().unsetIfEmpty().describe('The keyring to use, instead of those that apt trusts.'),
  state: oneOf('present', 'absent').default('present'),
  validate_certs: boolean().default(true),
}

async function offeredKeys(host: Host, args: Arguments<typeof params>): Promise<PublicKey[]> {
  const { id, url, data, file, keyserver, validate_certs } = args
  if (data !== undefined) return requireKeys(Buffer.from(data), 'data')
  const source = url ?? file
  if (source !== undefined) return requireKeys(await readSource(host, source, validate_certs), source)
  if (keyserver !== undefined && id !== undefined) return [await receiveKey(host, keyserver, id, validate_certs)]
  throw new ParameterError('url', 'there is no key to add', 'Give url, data, file, or keyserver with id.')
}

const longIds = (keys: readonly PublicKey[]) => keys.flatMap((key) => key.fingerprints.map((each) => each.slice(-16)))

export const aptKey = hostModule({
  name: 'apt_key',
  summary: 'Add or remove a key that apt trusts.',
  notes: [
    'The host needs neither apt-key nor gpg. Without `keyring`, a key goes to a file of its own in /etc/apt/trusted.gpg.d, not to /etc/apt/trusted.gpg.',
  ],
  params,

  async observe(host, args) {
    atMostOne(args, 'data', 'file', 'keyserver', 'url')
    const keyrings = await readKeyrings(host, args.keyring)
    const settled = args.id !== undefined && (args.state === 'absent' || trusts(keyrings, args.id))
    return { keyrings, offered: settled ? [] : await offeredKeys(host, args) }
  },

  decide({ id: given, state, keyring }, { keyrings, offered }) {
    if (given !== undefined && offered.length > 0 && !offered.some((key) => hasId(key, given))) {
      throw new MusterError(`the key is not ${given} but ${offered[0]?.fingerprints[0]}, so it was not added`)
    }
    const id = given ?? offered[0]?.fingerprints[0].slice(-16) ?? ''
    const trusted = keyrings.flatMap(({ keys }) => keys)
    const added = state === 'present' ? offered.filter((key) => !trusts(keyrings, key.fingerprints[0])) : []
    const holders = state === 'absent' ? keyrings.filter((ring) => trusts([ring], id)) : []
    const changes = [...added.map((key) => addKey(key, keyring)), ...holders.map((ring) => removeKey(ring, id))]
    const before = longIds(trusted)
    const after = longIds(state === 'present' ? [...trusted, ...added] : trusted.filter((key) => !hasId(key, id)))
    const fields = { id, key_id: id, fp: id.slice(-16), short_id: id.slice(-8), before }
    if (changes.length === 0) return { changes, fields }
    const listed = (ids: string[]) => ids.map((each) => `${each}\n`).join('')
    return { changes, fields: { ...fields, after }, differences: [{ before: listed(before), after: listed(after) }] }
  },
})
