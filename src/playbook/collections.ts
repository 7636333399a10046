import { join } from 'node:path'
import { expandPath } from '../config/config-file.ts'
import type { Context } from './context.ts'

const IN_COLLECTION = /^(.*)\/ansible_collections\/(\w+)\/(\w+)\/(?:roles\/[^/]+$|playbooks(?:\/|$))/

/** The collection that a role's or a playbook's folder belongs to, as `namespace.name`. */
export const collectionOf = (folder: string): string | undefined => IN_COLLECTION.exec(folder)?.slice(2).join('.')

/** Where `namespace.collection.name` may be, among the roles or the playbooks of the installed collections. */
export function placesInCollections(fullName: string, part: 'roles' | 'playbooks', context: Context): string[] {
  const [, namespace, collection, name] = /^(\w+)\.(\w+)\.([\w.-]+)$/.exec(fullName) ?? []
  if (!namespace || !collection || !name) return []
  const { playFolder, roleFolder } = context.origin
  const own = /^(.*)\/ansible_collections\//.exec(roleFolder ?? playFolder)?.[1] ?? []
  const inside = join('ansible_collections', namespace, collection, part, ...name.split('.'))
  const roots = ['collections', own, context.collectionsPath ?? []].flat()
  return roots.map((root) => expandPath(`${root}/${inside}`, playFolder, process.env))
}

/** The files that a playbook's name in a collection may mean. Further dots stand for subfolders. */
export function playbooksInCollections(name: string, context: Context): string[] {
  const [ending] = /\.ya?ml$/.exec(name) ?? []
  const stems = placesInCollections(ending ? name.slice(0, -ending.length) : name, 'playbooks', context)
  return stems.flatMap((stem) => (ending ? [ending] : ['.yml', '.yaml']).map((each) => stem + each))
}
