import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expandPath } from '../config/config-file.ts'
import { isFolder } from '../core/disk.ts'
import { MusterError, type Position } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { collectionOf, placesInCollections } from './collections.ts'
import type { Context } from './context.ts'

/** Finds a role by its name, its path, or its name in a collection. */
export function findRole(written: string, context: Context, at: Position | undefined) {
  const { playFolder, roleFolder, collections = [] } = context.origin
  const { rolesPath } = context
  const siblings = roleFolder ? [dirname(roleFolder)] : []
  const shelves = [...new Set([join(playFolder, 'roles'), ...rolesPath, ...siblings, playFolder])]
  const from = (base: string) => expandPath(written, base, process.env)
  const searched = [collectionOf(roleFolder ?? playFolder) ?? [], collections].flat()
  const fullNames = written.includes('.') ? [written] : searched.map((collection) => `${collection}.${written}`)
  const inCollections = fullNames.flatMap((name) => placesInCollections(name, 'roles', context))
  const shelved = written === '' ? undefined : [...inCollections, ...shelves.map((shelf) => from(shelf))].find(isFolder)
  if (shelved) return { name: written, folder: shelved }
  if (written !== '' && isFolder(from('.'))) return { name: basename(from('.')), folder: from('.') }

  const present = shelves
    .filter(isFolder)
    .flatMap((shelf) => readdirSync(shelf).filter((name) => isFolder(join(shelf, name))))
  const install = written.includes('.') ? ` If it is from Galaxy: muster install ${written}` : ''
  throw new MusterError(`cannot find the role "${written}"`, {
    at,
    hint: didYouMean(written, present) ?? `Looked in: ${shelves.join(', ')}.${install}`,
  })
}
