import { MusterError } from '../../../../core/errors.ts'
import { wildcard } from '../../../../python/fnmatch.ts'
import type { Source, SourceEntry } from './sources.ts'

/** What goes into an archive. */
export interface Member extends SourceEntry {
  /** Its name in the archive: its path from the root, with a slash after a folder's. */
  readonly name: string
}

/** The deepest folder above all the paths, ending in a slash. A path that ends in one counts as its own contents. */
export function commonRoot(paths: readonly string[]): string {
  const [first = [], ...others] = paths.map((path) => path.split('/').slice(0, -1))
  const differing = first.findIndex((part, index) => others.some((other) => other[index] !== part))
  return `${first.slice(0, differing < 0 ? undefined : differing).join('/')}/`
}

/** Sorted, so each folder comes before what it holds. A folder that the task names has no entry of its own. */
export function membersOf(sources: readonly Source[], root: string, exclusions: readonly string[], isZip: boolean) {
  const tests = exclusions.map((pattern) => ({ regex: wildcard(pattern), onPath: isZip || pattern.startsWith('/') }))
  const isExcluded = ({ name, path }: Member) =>
    tests.some(({ regex, onPath }) => regex.test(name) || (onPath && regex.test(path)))
  const unpackable = ['missing', 'unfit', isZip && 'special']
  const entries = sources.flatMap((source) => (source.kind === 'unreadable' ? source : (source.inside ?? source)))
  const members = [...new Map(entries.map(({ path, kind }) => [path, kind]))]
    .map(([path, kind]): Member => ({ path, kind, name: path.slice(root.length) }))
    .filter((member) => !unpackable.includes(member.kind) && !isExcluded(member))
    .sort((one, other) => (one.name < other.name ? -1 : 1))
  for (const { path, name, kind } of members) {
    const hint = 'Or leave it out with exclusion_patterns.'
    if (kind === 'unreadable') throw new MusterError(`${path}: Permission denied`, { hint: `Use become. ${hint}` })
    if (isZip && /\p{Cc}/u.test(name)) {
      throw new MusterError(`zip cannot keep the name ${JSON.stringify(name)}`, {
        hint: `Use a tar format. ${hint}`,
      })
    }
    if (name.split('/').includes('..')) {
      throw new MusterError(`${name} would be unpacked outside its folder`, { hint: 'Write the path without "..".' })
    }
  }
  // zip follows links. It keeps nothing of one to a folder, which must therefore not be removed as a file is.
  const isFolder = ({ kind }: Member) => kind === 'folder' || (isZip && kind === 'link-to-folder')
  return members.map(
    (member): Member => (isFolder(member) ? { ...member, kind: 'folder', name: `${member.name}/` } : member),
  )
}
