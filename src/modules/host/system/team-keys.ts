import { hostModule } from '../../sdk/host-module.ts'
import { listOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { quietly } from '../shared/decisions.ts'
import { linesWithEnds, withFinalNewline } from '../shared/file-text.ts'
import { observePath, textOf } from '../shared/observe-path.ts'
import { ensureContent } from '../shared/write-file.ts'
import { type KeyLine, parseKeyLine, spellKeyLine } from './accounts/key-line.ts'

const MARK = '(muster:authorized_keys)'
/** The line that EC2 gave an instance which a colleague launched. */
const STAND_IN = /^muster\/\S+@[\da-f]{8}$/

const publicKey = () =>
  text().map((line, name) => {
    const key = parseKeyLine(line.split('\n')[0] ?? '')
    if (key) return key
    throw new ParameterError(name, `${name} holds something that is not a public key`)
  })

const isOurs = ({ comment }: KeyLine) => comment.endsWith(MARK) || STAND_IN.test(comment)

export function withTeamKeys(text: string, keys: readonly KeyLine[], stackKey: KeyLine | undefined): string {
  const lines = linesWithEnds(text).map((line) => ({ line, key: parseKeyLine(line) }))
  const marked = keys.map((key) => spellKeyLine({ ...key, comment: `${key.comment} ${MARK}`.trim() }))
  const missing = new Set(marked)
  const stays = new Set([...keys, ...(stackKey ? [stackKey] : [])].map(({ blob }) => blob))
  // A copy that someone has made of a dropped key would let it in all the same.
  const dropped = new Set(lines.flatMap(({ key }) => (key && isOurs(key) && !stays.has(key.blob) ? key.blob : [])))
  const kept = lines.filter(({ line, key }) => {
    if (!key || !isOurs(key)) return !key || !dropped.has(key.blob)
    return missing.delete(withFinalNewline(line))
  })
  if (stackKey && !kept.some(({ key }) => key?.blob === stackKey.blob && !isOurs(key))) {
    missing.add(spellKeyLine({ ...stackKey, comment: 'muster' }))
  }
  const old = kept.map(({ line }) => line).join('')
  return missing.size === 0 ? old : withFinalNewline(old) + [...missing].join('')
}

export const teamKeys = hostModule({
  name: 'team_keys',
  summary: "Write a stack file's `authorized_keys` to the user that runs the task. Ansible lacks it.",
  notes: ['It marks its own lines. A key that it wrote and is no longer given is revoked, and all other lines stay.'],
  params: {
    keys: listOf(publicKey()).required(),
    stack_key: publicKey().describe('Added if it is missing, and never revoked.'),
  },

  observe: (host) => observePath(host, '~/.ssh/authorized_keys', { follow: true, content: true }),

  decide({ keys, stack_key }, file) {
    const before = file.status ? textOf(file) : ''
    const after = withTeamKeys(before, keys, stack_key)
    if (after === before) return []
    return quietly(ensureContent(file, after, file.status ? {} : { mode: 0o600, folders: { mode: 0o700 } }))
  },
})
