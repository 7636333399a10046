import { hashedName, namesHost } from '../../../connection/ssh/host-names.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { withFields } from '../shared/decisions.ts'
import { statusFields } from '../shared/file-status.ts'
import { linesWithEnds, withFinalNewline } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { ensureContent } from '../shared/write-file.ts'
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

const isHashed = ({ options }: Entry) => options.startsWith('|')
const sameKey = (one: Entry, other: Entry) => one.blob === other.blob && one.marker === other.marker

/** The names and patterns that a line lists, without those that it excludes. */
const namesOf = (entry: Entry): string[] =>
  (isHashed(entry) ? [] : entry.options.toLowerCase().split(',')).filter((name) => !name.startsWith('!'))

const listsOnly = (entry: Entry, names: readonly string[]) => namesOf(entry).every((name) => names.includes(name))

/** An authority or a revocation for a wider pattern is another statement, which may be withdrawn on its own. */
const holdsFor = (entry: Entry, name: string) =>
  entry.marker && !isHashed(entry) ? namesOf(entry).includes(name) : namesHost(entry.options, name)

/** A host has one key of each type, but any number of authorities and of revoked keys. */
function isReplaced(entry: Entry, added: readonly Entry[], given: readonly Entry[]): boolean {
  if (entry.marker) return false
  if (given.some((other) => sameKey(entry, other))) {
    return added.some((other) => sameKey(entry, other) && listsOnly(entry, namesOf(other)))
  }
  return added.some(({ type, marker }) => type === entry.type && !marker)
}

function isUnwanted(entry: Entry, given: readonly Entry[]): boolean {
  if (given.length === 0) return !entry.marker
  return given.some((other) => sameKey(entry, other) && (!entry.marker || listsOnly(entry, namesOf(other))))
}

/** The names on a line are one machine's, and go together. A wildcard stands for other machines too, which keep their key. */
function withoutHost(entry: Entry, name: string): string {
  const servesOthers = !entry.marker && namesOf(entry).some((each) => each !== name && /[*?]/.test(each))
  return servesOthers ? spellKeyLine({ ...entry, options: `${entry.options},!${name}` }) : ''
}

/** When one name on a line is hashed, the others keep their key. */
function withOtherNames(entry: Entry, name: string): string {
  if (listsOnly(entry, [name])) return ''
  const others = entry.options.split(',').filter((each) => each.toLowerCase() !== name)
  return entry.marker + spellKeyLine({ ...entry, options: others.join(',') })
}

export const knownHosts = hostModule({
  name: 'known_hosts',
  summary: "Add or remove a host's keys in a known_hosts file.",
  notes: [
    'A new key replaces the old one of its type, for all the names on that line. `@cert-authority` and `@revoked` lines are only added, or removed by their `key`.',
    'A line with a wildcard stays for its other hosts, and gains `!NAME`. Ansible removes it.',
  ],
  params: {
    name: text().required().aliases('host').describe('With a port other than 22, `[host]:port`.'),
    key: text().describe('Lines as ssh-keyscan prints them. Without it, `absent` removes all keys of the host.'),
    state: oneOf('present', 'absent').default('present'),
    path: path().default('~/.ssh/known_hosts'),
    hash_host: boolean().default(false).describe('Hash the name, also in an entry that is there already.'),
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
    const found = rows.flatMap(({ entry }) => entry ?? [])
    const own = found.filter((entry) => namesHost(entry.options, name))
    const toHash = own.filter(
      (entry) =>
        hash_host &&
        state === 'present' &&
        namesOf(entry).includes(name) &&
        given.some((other) => sameKey(entry, other)),
    )
    const isThere = (entry: Entry) =>
      (hash_host ? [name] : [name, ...namesOf(entry)]).every((each) =>
        found.some((other) => sameKey(entry, other) && holdsFor(other, each) && !toHash.includes(other)),
      )
    const added = state === 'present' ? given.filter((entry) => !isThere(entry)) : []
    const gone = own.filter((entry) =>
      state === 'present' ? isReplaced(entry, added, given) : isUnwanted(entry, given),
    )
    const fields = { ...wanted, key, path: file.path, ...(file.status && statusFields(file.status)) }
    if (added.length + gone.length + toHash.length === 0) return { changes: [], fields }
    const kept = rows.map(({ line, entry }) => {
      if (entry && toHash.includes(entry)) return withOtherNames(entry, name)
      return entry && gone.includes(entry) ? withoutHost(entry, name) : withFinalNewline(line)
    })
    const spelt = added.map(
      (entry) => entry.marker + spellKeyLine(hash_host ? { ...entry, options: hashedName(name) } : entry),
    )
    const decision = ensureContent(file, [...kept, ...spelt].join(''))
    return withFields(decision, fields)
  },
})
