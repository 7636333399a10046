import { isUtf8 } from 'node:buffer'
import { randomBytes } from 'node:crypto'
import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { entryOf } from './entry-of.ts'
import { codeOf, MusterError, messageOf } from './errors.ts'

/** For files that are parsed. */
export const FILE_LIMIT_MIB = 16

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

export const exists = (path: string) => statOf(path) !== undefined
export const isFile = (path: string) => statOf(path)?.isFile() ?? false
export const isFolder = (path: string) => statOf(path)?.isDirectory() ?? false

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink()
  } catch {
    return false
  }
}

/** A program, not just a file with the execute bit, which every file has on a Windows share. */
export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
  } catch {
    return false
  }
  const start = firstBytes(path, 4).toString('latin1')
  return ['#!', '\x7fELF', '\xcf\xfa\xed\xfe', '\xca\xfe\xba\xbe'].some((magic) => start.startsWith(magic))
}

/** Empty for anything but a readable regular file, since reading from a pipe would use it up. */
export function firstBytes(path: string, count: number): Buffer {
  const buffer = Buffer.alloc(count)
  let descriptor: number | undefined
  try {
    descriptor = isFile(path) ? openSync(path, 'r') : undefined
    return buffer.subarray(0, descriptor === undefined ? 0 : readSync(descriptor, buffer))
  } catch {
    return buffer.subarray(0, 0)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'cannot be read: permission denied',
}

export function readBytes(path: string, limitMiB = Number.POSITIVE_INFINITY): Buffer {
  if ((statOf(path)?.size ?? 0) > limitMiB * 2 ** 20) {
    throw new MusterError(`${path} is larger than the limit of ${limitMiB} MiB`, {
      hint: 'Split it into several files.',
    })
  }
  try {
    return readFileSync(path)
  } catch (cause) {
    throw new MusterError(`${path} ${REASONS[codeOf(cause) ?? ''] ?? `cannot be read: ${messageOf(cause)}`}`, { cause })
  }
}

/** UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer, file: string): string {
  const encoding = encodingOf(bytes)
  const text = new TextDecoder(encoding).decode(bytes)
  const damaged = encoding === 'utf-8' ? !isUtf8(bytes) : bytes.length % 2 === 1
  if (!damaged && !text.includes('\0')) return text
  const before = text.slice(0, text.indexOf(damaged ? '\uFFFD' : '\0')).split('\n')
  throw new MusterError('this file is not UTF-8 or UTF-16 text', {
    at: { file, line: before.length, column: (before.at(-1)?.length ?? 0) + 1 },
    hint: 'Save it as UTF-8.',
  })
}

export function encodingOf([first, second]: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le'
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : 'utf-8'
}

/** For a file that is written beside its place, and renamed once it is whole. */
export const draftName = (): string => `.muster-${randomBytes(6).toString('hex')}`

const ACCOUNTS = '/etc/passwd'

function homeOf(user: string): string | undefined {
  const accounts = isFile(ACCOUNTS) ? readFileSync(ACCOUNTS, 'utf8').split('\n') : []
  return accounts.find((line) => line.startsWith(`${user}:`))?.split(':')[5]
}

const withHome = (path: string, home: string) =>
  path.replace(/^~([^/]*)/, (whole, user: string) => (user ? (homeOf(user) ?? whole) : home))

/** Expands a leading `~` or `~user`. */
export const expandHome = (path: string): string => withHome(path, homedir())

/** Expands `~`, and each `$NAME` that is set. */
export function expandName(path: string, env: Readonly<Record<string, string | undefined>>): string {
  const variable = (whole: string, bare?: string, braced?: string) => entryOf(env, bare ?? braced ?? '') ?? whole
  return withHome(path.replace(/\$(?:(\w+)|\{(\w+)\})/g, variable), env.HOME ?? homedir())
}

/** The absolute form of a path that may start with `~`, or else counts from `folder`. */
export const pathFrom = (folder: string, path: string): string => resolve(folder, expandHome(path))
