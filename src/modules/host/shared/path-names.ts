// Which changes can alter which looks at paths. Links, mounts and other hosts can reach a file by any folders, but not
// under another last name, unless it has several. So a look rests on each name along its path and on its inode, and a
// change lists the names and the inode that it touches. Whatever that reasoning does not cover matches everything.
import type { Writes } from '../../sdk/looks.ts'
import type { FoundPath } from './observe-path.ts'

/** What the kernel keeps there changes by itself, and a change there can show anywhere. */
const isLive = (path: string): boolean => /^\/+(proc|sys|dev)(\/|$)/.test(path)

/** No script can hold a NUL, so that path would fail all the looks that it travels with. */
export const mustWaitItsTurn = (path: string): boolean => isLive(path) || path.includes('\0')

/** Some file systems take these for the same name. */
const folded = (name: string) => name.normalize().toLowerCase()

const namesIn = (path: string) => folded(path).split('/')
const inodeOf = ({ status }: FoundPath) => (status ? [`/${status.inode}`] : [])

/** A folder's size and times follow what it holds, and a hard link's count follows its other names. */
export function namesAlong(found: FoundPath): string[] | undefined {
  const { path, status, indirect } = found
  const names = namesIn(path)
  const isPlain = !status || (status.kind === 'file' && status.links === 1)
  return isPlain && !indirect && !names.includes('..') ? [...names, ...inodeOf(found)] : undefined
}

/** These give every file's owner and group their names, and `~` its meaning. */
const ACCOUNT_FILES = ['passwd', 'group', 'nsswitch.conf']

interface Writing {
  readonly validate?: string | undefined
  readonly backup?: boolean | undefined
}

/** For making, replacing or removing what was found, with the folders above it, or for setting its attributes. */
export function writesTo(found: FoundPath, { validate, backup }: Writing = {}): Writes {
  const { path, realPath, status, missingFolders } = found
  const names = [path, realPath, ...missingFolders].map((each) => namesIn(each).at(-1) ?? '')
  const isOdd = (name: string) => ['', '.', '..', ...ACCOUNT_FILES].includes(name)
  // All that lies under a folder goes with it, or is closed with it.
  const isWide = status?.kind === 'directory' || isLive(realPath) || names.some(isOdd)
  return isWide || validate !== undefined || backup ? 'anything' : new Set([...names, ...inodeOf(found)])
}
