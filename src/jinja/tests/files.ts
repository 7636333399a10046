import { statSync } from 'node:fs'
import { noteUnrepeatable } from '../../computing/waits.ts'
import { exists, isFile, isFolder, isLink } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { isVaultFile } from '../../vault/vault.ts'
import { asText } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

const onPath = (test: (path: string) => boolean) =>
  bare((value: Value) => {
    noteUnrepeatable()
    return test(asText(value))
  })

function existing(path: string): string {
  if (exists(path)) return path
  throw new MusterError(`${path} does not exist`)
}

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [statSync(existing(a)), statSync(existing(b))]
  return first.dev === second.dev && first.ino === second.ino
}

const isMount = (path: string) =>
  isFolder(path) &&
  !isLink(path) &&
  (statSync(path).dev !== statSync(`${path}/..`).dev || isSameFile(path, `${path}/..`))

export const FILE_TESTS: Routines = {
  abs: onPath((path) => path.startsWith('/')),
  exists: onPath(exists),
  file: onPath(isFile),
  directory: onPath(isFolder),
  link: onPath(isLink),
  link_exists: onPath((path) => exists(path) || isLink(path)),
  mount: onPath(isMount),
  same_file: takes('other', (value, other) => isSameFile(asText(value), asText(other))),
  vaulted_file: onPath((path) => isVaultFile(existing(path))),
}
