import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { rowsOf } from '../shared/program-output.ts'
import { needs, survey } from '../shared/survey.ts'
import { armor, hasId, looksLikeKeyId, parseKeyId, requireKeys } from './keys/openpgp.ts'
import { onceUnlocked } from './lock.ts'
import { readSource } from './source.ts'

const IMPORT = sh`file=$(mktemp) || exit; trap 'rm -f "$file"' EXIT; cat >"$file" && rpm --import "$file"`

export const rpmKey = hostModule({
  name: 'rpm_key',
  summary: 'Add or remove a key that rpm trusts.',
  notes: ['The host needs no gpg.'],
  params: {
    key: text().required().describe('A URL, a file on the host, or the id of a key that rpm has.'),
    state: oneOf('present', 'absent').default('present'),
    fingerprint: listOf(text().map(parseKeyId)).describe('Refuse the key unless it has one of these.'),
    validate_certs: boolean().default(true),
  },

  async observe(host, { key, validate_certs }) {
    const [found, content] = await Promise.all([
      survey(host, { program: needs('rpm'), keys: sh`rpm -qa gpg-pubkey --qf '%{VERSION}\n'` }),
      looksLikeKeyId(key) ? undefined : readSource(host, key, validate_certs),
    ])
    return { trusted: rowsOf(found.keys.text), offered: content && requireKeys(content, key) }
  },

  decide({ key, state, fingerprint }, { trusted, offered }) {
    // rpm names a key by the end of its fingerprint, and from release 6 by all of it.
    const trustedAs = (id: string) => trusted.find((name) => name.toUpperCase().slice(-8) === id.slice(-8))
    const ids = offered?.map(({ fingerprints }) => fingerprints[0]) ?? [parseKeyId(key, 'key')]
    if (state === 'absent') {
      const names = ids.flatMap((id) => trustedAs(id) ?? []).map((name) => `gpg-pubkey-${name}`)
      const differences = [{ note: `remove ${names.join(' ')}` }]
      return names.length > 0 ? { changes: [onceUnlocked(sh`rpm --erase --allmatches ${names}`)], differences } : []
    }
    if (ids.every(trustedAs)) return []
    if (!offered) throw new ParameterError('key', `rpm does not have the key ${key}`, 'Give its URL or its file.')
    const vouched = offered.filter((each) => !fingerprint?.length || fingerprint.some((id) => hasId(each, id)))
    if (vouched.length === 0) {
      throw new MusterError(`the fingerprint of ${key} is ${ids.join(', ')}, not ${fingerprint?.join(' or ')}`)
    }
    const missing = vouched.filter(({ fingerprints }) => !trustedAs(fingerprints[0]))
    return {
      changes: missing.map((each) => onceUnlocked(IMPORT, armor([each]))),
      differences: missing.map(({ fingerprints }) => ({ note: `import ${fingerprints[0]}` })),
    }
  },
})
