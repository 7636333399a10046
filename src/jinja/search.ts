import { dirname, isAbsolute, join, resolve } from 'node:path'
import { exists, expandHome, expandName, isFile } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { decodeKeepingBytes } from '../python/surrogate-escape.ts'
import type { FileKind, Surroundings } from './runtime/scope.ts'
import type { Source } from './syntax/source.ts'

/** Every path that a name may mean, in the order in which they are tried. */
export function candidates(name: string, kind: FileKind, surroundings: Surroundings): string[] {
  const places = (path: string) =>
    isAbsolute(path)
      ? path
      : surroundings.searchPath(kind).flatMap((folder) => [resolve(folder, kind, path), resolve(folder, path)])
  // A file's own name may hold a dollar sign.
  return [...new Set([expandHome(name), expandName(name, process.env)].flatMap(places))]
}

/** A file or folder on the controller. */
export const findFile = (name: string, kind: FileKind, surroundings: Surroundings): string | undefined =>
  candidates(name, kind, surroundings).find(exists)

export function requireFile(name: string, kind: FileKind, surroundings: Surroundings): string {
  const found = findFile(name, kind, surroundings)
  if (found !== undefined) return found
  const tried = candidates(name, kind, surroundings).map((path) => `\n  ${path}`)
  throw new MusterError(`cannot find "${name}"`, { hint: `Looked for:${tried.join('')}` })
}

/** A template that `include`, `import` or `extends` names. The last place tried is beside the main template. */
export function findIncluded(name: string, main: string | undefined, surroundings: Surroundings): string | undefined {
  const beside = main === undefined ? [] : [join(dirname(main), name)]
  return [...candidates(name, 'templates', surroundings), ...beside].find(isFile)
}

export const readTemplate = (file: string, surroundings: Surroundings): Source => ({
  file,
  text: decodeKeepingBytes(surroundings.readFile(file), file),
})
