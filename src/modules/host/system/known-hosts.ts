import { hashedName, namesHost } from '../../../connection/ssh/host-names.ts'
import { boolean, oneOf, path, text } from '../../params.ts'
import { ParameterError } from '../../read-arguments.ts'
import { withFields } from '../decisions.ts'
import { statusFields } from '../file-status.ts'
import { linesWithEnds, withFinalNewline } from '../file-text.ts'
import { hostModule } from '../host-module.ts'
import { observeFile, textOf } from '../observe-path.ts'
import { ensureContent } from '../write-file.ts'
import { type KeyLine, parseKeyLine, spellKeyLine } from './accounts/key-line.ts'

interface Entry extends KeyLine {
  /** Such as `@cert-authority `, or empty. */
  readonly marker: string
}

function parseEntry(line: string): Entry | undefined {
  const [marker = ''] = /^@\S+\s+/.exec(line.trim()) ?? []
  const key = parseKeyLine(line.trim().slice(marker.length))
  return key?.options ? { ...key, marker: marker && `${marker.trim()} ` } : undefined
}

/** `key` may be all that ssh-keyscan printed. */
function entriesIn(key: string, name: string): Entry[] {
  const rows = key.split('\n').filter((row) => !/^\s*(#|$)/.test(row))
  return rows.map((row) => {
    const entry = parseEntry(row)
    if (entry && namesHost(entry.options, name)) return entry
    throw new ParameterError('key', `the key is not for the host ${name}`, `Write it as: ${name} TYPE KEY`)
  })
}

export const knownHosts = hostModule({
  name: 'known_hosts',
  summary: "Add or remove a host's keys in a known_hosts file.",
  params: {
    name: text().required().aliases('host').describe('With a port other than 22, `[host]:port`.'),
    key: text().describe('Lines as ssh-keyscan prints them. Without it, `absent` removes all keys of the host.'),
    state: oneOf('present', 'absent').default('present'),
    path: path().default('~/.ssh/known_hosts'),
    hash_host: boolean().default(false),
  },

  observe: (host, { path }) => observeFile(host, path),

  decide(wanted, file) {
    const { key = null, state, hash_host } = wanted
    const name = wanted.name.toLowerCase()
    const given = entriesIn(key ?? '', name)
    if (given.length === 0 && (state === 'present' || key?.trim())) {
      throw new ParameterError('key', 'No key specified when adding a host')
    }
    const rows = linesWithEnds(textOf(file)).map((line) => ({ line, entry: parseEntry(line) }))
    const own = rows.flatMap(({ entry }) => (entry && namesHost(entry.options, name) ? [entry] : []))
    const same = (one: Entry) => (other: Entry) => one.blob === other.blob && one.marker === other.marker
    const added = state === 'present' ? given.filter((entry) => !own.some(same(entry))) : []
    const replaced = (entry: Entry) => added.some(({ type, marker }) => type === entry.type && marker === entry.marker)
    const removed = (entry: Entry) => (given.length > 0 ? given.some(same(entry)) : !entry.marker)
    const gone = own.filter(state === 'present' ? (entry) => replaced(entry) && !given.some(same(entry)) : removed)
    const fields = { ...wanted, key, path: file.path, ...(file.status && statusFields(file.status)) }
    if (added.length + gone.length === 0) return { changes: [], fields }
    const kept = rows.flatMap(({ line, entry }) => (entry && gone.includes(entry) ? [] : [withFinalNewline(line)]))
    const spelt = added.map(
      (entry) => entry.marker + spellKeyLine(hash_host ? { ...entry, options: hashedName(name) } : entry),
    )
    const decision = ensureContent(file, [...kept, ...spelt].join(''))
    return withFields(decision, fields)
  },
})
