import pLimit from 'p-limit'
import { interruptibly } from '../../../computing/heed.ts'
import { indexesMatching, matchingMany } from '../../../computing/matching.ts'
import { hostPath, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import { compileRegex } from '../../../python/regex.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, listOf, path, refused, text } from '../../sdk/params.ts'
import { unchanged } from '../shared/decisions.ts'
import { linesWithEnds } from '../shared/file-text.ts'
import { type Entry, inside, listTree, type Tree } from '../shared/list-tree.ts'
import { observePath, textOf } from '../shared/observe-path.ts'
import { criteriaOf, criteriaParams } from './find-criteria.ts'
import { algorithmParam, statFields } from './stat-fields.ts'

const params = {
  paths: listOf(path()).required().aliases('name', 'path').describe('The folders to search.'),
  ...criteriaParams,
  contains: text().describe('A regular expression that must match at the start of a line.'),
  read_whole_file: boolean().default(false).describe('`contains` may match anywhere, and span lines.'),
  recurse: boolean().default(false),
  depth: integer().describe('With `recurse`, how many levels to go down.'),
  follow: boolean().default(false).describe('Also search the folders that links lead to.'),
  limit: integer().describe('Return at most this many, the shallowest first.'),
  get_checksum: boolean().default(false),
  checksum_algorithm: algorithmParam,
  encoding: refused('`contains` reads files as UTF-8, and passes over other bytes.', 'utf-8', 'utf8'),
}

type Args = Arguments<typeof params>

const depthOf = ({ name }: Entry) => name.split('/').length

/** The shallowest first, and then by name, where Ansible has the order of the disk. */
const ordered = ({ root, entries = [] }: Tree): Entry[] =>
  entries
    .toSorted((one, other) => depthOf(one) - depthOf(other) || (one.name < other.name ? -1 : 1))
    .map(({ name, status }) => ({ name: inside(root, name), status }))

function holds(text: string, pattern: string, whole: boolean): boolean {
  const regex = compileRegex(pattern)
  if (whole) return regex.search(text) !== undefined
  return indexesMatching(linesWithEnds(text), (line) => regex.match(line)).length > 0
}

/** A file's entry in the result, or none if its content does not match. */
async function describe(host: Host, { name, status }: Entry, args: Args): Promise<Fields[]> {
  const fields = { pw_name: '', gr_name: '', ...statFields(name, status) }
  const pattern = args.file_type === 'file' ? args.contains : undefined
  if (status.kind !== 'file' || !(pattern || args.get_checksum)) return [fields]
  const checksum = args.get_checksum ? { algorithm: args.checksum_algorithm } : undefined
  const found = await observePath(host, name, {
    literal: true,
    content: pattern ? Number.MAX_SAFE_INTEGER : false,
    checksum,
  })
  if (pattern && !(found.content && (await interruptibly(() => holds(textOf(found), pattern, args.read_whole_file)))))
    return []
  return [{ ...fields, checksum: found.checksum }]
}

/** The paths that could not be searched, each with the reason. */
async function skippedIn(host: Host, tree: Tree, depth = Number.POSITIVE_INFINITY): Promise<[string, string][]> {
  const { root, entries, unseen, complaints } = tree
  if (!entries) return [[root, `'${root}' is not a directory`]]
  const denied = (path: string): [string, string] => [path, `Permission denied: '${path}'`]
  const hidden = unseen.map((name) => inside(root, name))
  if (!complaints) return hidden.map(denied)
  // find's own words vary with its version and language, so the folders are asked.
  const folders = entries.filter((entry) => entry.status.kind === 'directory' && depthOf(entry) < depth)
  const below = folders.map(({ name }) => inside(root, name))
  const closed = await host.output(sh`[ -r ${root} ] && [ -x ${root} ] || printf '%s\0' ${root}
for each in ${below}; do [ -r "$each" ] || printf '%s\0' "$each"; done`)
  const paths = [...closed.split('\0').slice(0, -1), ...hidden]
  return paths.length > 0 ? paths.map(denied) : [[root, complaints.trim()]]
}

const FILES_AT_ONCE = 64

export const find = hostModule({
  name: 'find',
  summary: 'List the files in a folder that meet some conditions.',
  notes: ['Files come in order of depth and then of name. `examined` counts only what lies within `depth`.'],
  params,

  async observe(host, args) {
    if (args.limit !== undefined && args.limit < 1) throw new TaskFailure(`limit must be at least 1, not ${args.limit}`)
    const how = { depth: args.recurse ? args.depth || undefined : 1, follow: args.follow }
    const [trees, clock] = await Promise.all([
      Promise.all(args.paths.map((root) => listTree(host, hostPath(root), how))),
      args.age ? host.output(sh`date +%s.%N`) : '0',
    ])
    const skipped = (await Promise.all(trees.map((tree) => skippedIn(host, tree, how.depth)))).flat()
    for (const [path, why] of skipped) host.warn(`find skipped ${path}: ${why}`)
    const all = trees.flatMap(ordered)
    const isWanted = criteriaOf(args, Number.parseFloat(clock))
    const candidates = await interruptibly(() => matchingMany(() => all.filter(isWanted)))
    const files = await pLimit(FILES_AT_ONCE).map(candidates, (entry) => describe(host, entry, args))
    return { files: files.flat(), examined: all.length, skipped }
  },

  decide({ limit }, { files: all, examined, skipped }) {
    const files = all.slice(0, limit)
    const usual = skipped.length > 0 ? 'Not all paths examined, check warnings for details' : 'All paths examined'
    const msg = files.length === limit ? 'Limit of matches reached' : usual
    return unchanged({ files, matched: files.length, examined, msg, skipped_paths: new Map(skipped) })
  },
})
