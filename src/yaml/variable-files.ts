import { readdirSync, realpathSync } from 'node:fs'
import { extname, join } from 'node:path'
import { exists, isFolder } from '../core/disk.ts'

export const DATA_EXTENSIONS = ['.yml', '.yaml', '.json']

/** The files that `stem` stands for: itself with the first ending that exists, or all that are in it if it is a folder. */
export function variableFiles(stem: string, endings: readonly string[]): string[] {
  const found = endings.map((ending) => stem + ending).find(exists)
  if (found === undefined) return []
  return isFolder(found) ? filesIn(found, []) : [found]
}

function filesIn(folder: string, above: readonly string[]): string[] {
  const real = realpathSync(folder)
  if (above.includes(real)) return []
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && !name.endsWith('~'))
    .sort()
    .flatMap((name) => {
      const path = join(folder, name)
      if (isFolder(path)) return extname(name) === '' ? filesIn(path, [...above, real]) : []
      return exists(path) && ['', ...DATA_EXTENSIONS].includes(extname(name)) ? path : []
    })
}
