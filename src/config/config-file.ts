import { statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expandName, isFile, isFolder, readBytes } from '../core/disk.ts'
import { MusterError, type Position, type Problem } from '../core/errors.ts'
import { decodeKeepingBytes } from '../python/surrogate-escape.ts'

export type Environment = Readonly<Record<string, string | undefined>>

/** Expands `~` and `$NAME`, and makes the path absolute. */
export function expandPath(path: string, base: string, env: Environment): string {
  return resolve(base, expandName(path, env))
}

/** The first ansible.cfg that exists. Settings of several files are never combined. */
export function findConfigFile(cwd: string, env: Environment, warnings: Problem[]): string | undefined {
  const named = env.ANSIBLE_CONFIG ? expandPath(env.ANSIBLE_CONFIG, cwd, env) : undefined
  const chosen = named && isFolder(named) ? join(named, 'ansible.cfg') : named
  if (chosen && isFile(chosen)) return chosen
  const local = join(cwd, 'ansible.cfg')
  if (isFile(local)) {
    // Anyone could have put it there, and it can name programs to run.
    if ((statSync(cwd).mode & 0o002) === 0) return local
    warnings.push({
      severity: 'warning',
      message: `${local} is ignored, because every user can write to its folder`,
      hint: 'Run "chmod o-w ." there, or name the file in ANSIBLE_CONFIG.',
    })
  }
  return [expandPath('~/.ansible.cfg', cwd, env), '/etc/ansible/ansible.cfg'].find(isFile)
}

export interface Entry {
  text: string
  readonly at: Position
}

/** The file's settings, by `section.key`. */
export function readConfigFile(file: string): Map<string, Entry> {
  const entries = new Map<string, Entry>()
  let section: string | undefined
  let last: { entry: Entry; indent: number } | undefined
  for (const [index, written] of decodeKeepingBytes(readBytes(file, 1), file)
    .split(/\r\n?|\n/)
    .entries()) {
    const line = written.replace(/^\s*[#;].*|\s;.*/, '').trim()
    if (line === '') continue
    const indent = written.search(/\S/)
    const at = { file, line: index + 1, column: indent + 1, length: line.length }
    const [, header, key, text = ''] = /^\[(.+)\]|^([^=:]+)[=:](.*)$/.exec(line) ?? []
    if (last && indent > last.indent) {
      last.entry.text += `\n${line}`
    } else if (header !== undefined) {
      section = header
      last = undefined
    } else if (key === undefined) {
      throw new MusterError('this line is neither a [section] nor a setting', { at, hint: 'Write it as key = value.' })
    } else if (section === undefined) {
      throw new MusterError('this setting is in no section', { at, hint: 'Put a line such as [defaults] above it.' })
    } else {
      last = { entry: { text: text.trim(), at }, indent }
      entries.set(`${section}.${key.trim().toLowerCase()}`, last.entry)
    }
  }
  return entries
}
