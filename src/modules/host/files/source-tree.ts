import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { TaskFailure } from '../../../core/errors.ts'
import type { Surroundings } from '../../../jinja/scope.ts'
import type { Host } from '../../sdk/host.ts'
import { inside, listTree } from '../shared/list-tree.ts'
import { observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { type Source, sourceOfFile, sourceOnHost } from './source.ts'

/** One entry of a folder that is to be copied. Each folder comes before what it holds. */
export type Item = { readonly name: string } & (
  | { readonly kind: 'directory'; readonly from: 'controller'; readonly holdsFiles: boolean }
  | { readonly kind: 'directory'; readonly from: 'host'; readonly mode: number }
  | { readonly kind: 'link'; readonly target: string }
  | { readonly kind: 'file'; readonly source: Source; readonly keepMode?: boolean }
)

interface Options {
  readonly local_follow: boolean | undefined
  readonly decrypt: boolean
}

export async function treeOnController(root: string, surroundings: Surroundings, options: Options): Promise<Item[]> {
  const { local_follow = true, decrypt } = options
  const items: Item[] = []
  async function walk(folder: string, above: readonly string[]): Promise<void> {
    const entries = readdirSync(join(root, folder), { withFileTypes: true })
    for (const entry of entries.sort((one, other) => (one.name < other.name ? -1 : 1))) {
      const name = join(folder, entry.name)
      const path = join(root, name)
      // A link that leads nowhere, or back up the tree, can only be copied as a link.
      if (entry.isSymbolicLink() && !(local_follow && existsSync(path) && !above.includes(realpathSync(path)))) {
        items.push({ name, kind: 'link', target: readlinkSync(path) })
      } else if (statSync(path).isDirectory()) {
        const start = items.length
        await walk(name, [...above, realpathSync(path)])
        const holdsFiles = items.slice(start).some(({ kind }) => kind !== 'directory')
        items.splice(start, 0, { name, kind: 'directory', from: 'controller', holdsFiles })
      } else if (statSync(path).isFile()) {
        items.push({ name, kind: 'file', source: await sourceOfFile(path, surroundings, decrypt) })
      } else throw new TaskFailure(`${path} is neither a file, a folder nor a link, so it cannot be copied`)
    }
  }
  await walk('', [realpathSync(root)])
  return items
}

export async function treeOnHost(host: Host, root: string, { local_follow = false }: Options): Promise<Item[]> {
  const { entries = [], complaints } = await listTree(host, literalPath(root), { follow: local_follow })
  if (complaints) throw new TaskFailure(`could not read all of ${root}: ${complaints.trim()}`)
  const look = { literal: true, follow: local_follow, checksum: { algorithm: 'sha1' } } as const
  return Promise.all(
    entries.map(async ({ name, status }): Promise<Item> => {
      if (status.kind === 'directory') return { name, kind: 'directory', from: 'host', mode: status.mode }
      const found = await observePath(host, inside(root, name), look)
      if (found.status?.kind === 'directory') return { name, kind: 'directory', from: 'host', mode: found.status.mode }
      if (found.checksum) return { name, kind: 'file', source: sourceOnHost(found), keepMode: true }
      if (found.link) return { name, kind: 'link', target: found.link.target }
      throw new TaskFailure(`${found.path} is not a readable file, a folder or a link, so it cannot be copied`)
    }),
  )
}
