import { readlinkSync, realpathSync } from 'node:fs'
import { posix } from 'node:path'
import { exists, expandHome, isLink } from '../../core/disk.ts'
import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { tuple } from '../../python/objects.ts'
import { globFiles } from '../glob.ts'
import { asList, asText } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

const onPath = (work: (path: string) => Value) => bare((value: Value) => work(asText(value)))

export const basename = (path: string): string => path.slice(path.lastIndexOf('/') + 1)
export const dirname = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1).replace(/(?<=[^/])\/+$/, '')

function joinPaths(parts: readonly string[]): string {
  if (parts.length === 0) throw new MusterError('there are no paths to join')
  return parts.reduce((path, part) =>
    part.startsWith('/') ? part : path === '' || path.endsWith('/') ? path + part : `${path}/${part}`,
  )
}

/** Follows the links in as much of the path as exists. */
function realPath(path: string): string {
  if (exists(path)) return realpathSync(path)
  const folder = realPath(posix.dirname(path))
  return isLink(path) ? posix.resolve(folder, readlinkSync(path)) : posix.join(folder, posix.basename(path))
}

function commonPath(paths: readonly string[]): string {
  const roots = new Set(paths.map((path) => (path.startsWith('/') ? '/' : '')))
  if (roots.size !== 1) throw new MusterError('expected some paths, either all absolute or all relative')
  const [first = [], ...others] = paths.map((path) => path.split('/').filter((step) => step !== '' && step !== '.'))
  const parting = first.findIndex((step, index) => others.some((other) => other[index] !== step))
  return [...roots].join('') + first.slice(0, parting < 0 ? undefined : parting).join('/')
}

function windowsParts(path: string): { drive: string; folder: string; name: string } {
  const [, drive = '', folder = '', name = ''] = /^(.:|[\\/]{2}[^\\/]+[\\/][^\\/]*)?(.*[\\/])?(.*)$/s.exec(path) ?? []
  return { drive, folder, name }
}

export const PATH_FILTERS: Routines = {
  basename: onPath(basename),
  dirname: onPath(dirname),
  splitext: onPath((path) => {
    const extension = /^\.*[^.].*?(\.[^.]*)$|^\.*[^.](\.[^.]*)$/s.exec(basename(path))?.[1] ?? ''
    return tuple([path.slice(0, path.length - extension.length), extension])
  }),
  path_join: bare((value) => (typeof value === 'string' ? value : joinPaths(asList(value).map(asText)))),
  normpath: onPath((path) => (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=.)\/$/, '')),
  realpath: onPath((path) => realPath(posix.resolve(path))),
  relpath: takes('start?', (value, start = '.') => posix.relative(asText(start), asText(value)) || '.'),
  commonpath: bare((value) => commonPath(asList(value).map(asText))),
  expanduser: onPath(expandHome),
  expandvars: onPath((path) =>
    path.replace(
      /\$(?:(\w+)|\{([^}]*)\})/g,
      (whole, plain?: string, braced?: string) => environmentVariable(plain ?? braced ?? '') ?? whole,
    ),
  ),
  fileglob: onPath(globFiles),
  win_basename: onPath((path) => windowsParts(path).name),
  win_dirname: onPath((path) => windowsParts(path).drive + windowsParts(path).folder.replace(/(?<=[^\\/])[\\/]+$/, '')),
  win_splitdrive: onPath((path) => tuple([windowsParts(path).drive, path.slice(windowsParts(path).drive.length)])),
}

export const environmentVariable = (name: string): string | undefined => entryOf(process.env, name)
