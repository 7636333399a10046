import { readdirSync } from 'node:fs'
import { matchesOf } from '../computing/matching.ts'
import { isFile, isFolder } from '../core/disk.ts'

function namesIn(folder: string, pattern: string): string[] {
  if (!/[*?[]/.test(pattern)) return [pattern]
  const picomatch: typeof import('picomatch') = require('picomatch')
  const regex = picomatch.makeRe(pattern.replaceAll('[!', '[^'), { nobrace: true, noextglob: true, nonegate: true })
  return isFolder(folder || '.')
    ? readdirSync(folder || '.')
        .filter((name) => name === pattern || matchesOf(regex, name, 1).length > 0)
        .sort()
    : []
}

/** The regular files that a shell pattern names, in order of name. `folder` is taken literally. */
export function globFiles(pattern: string, folder = ''): string[] {
  const steps = pattern.split('/')
  let paths = [folder && `${folder}/`]
  for (const [index, step] of steps.entries()) {
    paths = paths.flatMap((path) =>
      namesIn(path, step).map((name) => path + name + (index < steps.length - 1 ? '/' : '')),
    )
  }
  return paths.filter(isFile)
}
