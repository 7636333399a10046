import { readdirSync } from 'node:fs'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { exists, isExecutable, isFolder } from '../core/disk.ts'
import { MusterError, type Problem } from '../core/errors.ts'
import { splitAtCommas } from '../core/lists.ts'
import type { RawDict } from '../core/value.ts'
import type { Files } from '../yaml/files.ts'
import { hostStatements } from './address.ts'
import { parseIniInventory } from './ini.ts'
import { runInventoryScript } from './script.ts'
import type { Statement } from './statement.ts'
import { readYamlInventory } from './yaml.ts'

export interface Source {
  readonly kind: 'list' | 'missing' | 'script' | 'file'
  readonly path: string
  /** It was found in a folder, which may hold other things too. */
  readonly incidental: boolean
}

const NOT_INVENTORY =
  /^\.|^(?:group_vars|host_vars|vars_plugins)$|(?:~|\.(?:py[co]|swp|bak|rpm|md|txt|rst|orig|cfg|retry))$/
const FOLDER_DEPTH_LIMIT = 16

/** What one `-i` stands for. */
export function sourcesOf(given: string, depth = 0): Source[] {
  const incidental = depth > 0
  if (!exists(given)) return [{ kind: given.includes(',') ? 'list' : 'missing', path: given, incidental }]
  const path = resolve(given)
  if (!isFolder(path)) return [{ kind: isExecutable(path) ? 'script' : 'file', path, incidental }]
  const names = depth < FOLDER_DEPTH_LIMIT ? readdirSync(path).sort() : []
  const settingsOfScript = (name: string) => name.endsWith('.ini') && names.includes(name.replace(/ini$/, 'py'))
  return names
    .filter((name) => !NOT_INVENTORY.test(name) && !settingsOfScript(name))
    .flatMap((name) => sourcesOf(join(path, name), depth + 1))
}

/** Where its group_vars and host_vars are, even if the source itself is yet to be written. */
export function folderOf(given: string): string | undefined {
  if (isFolder(given)) return resolve(given)
  return given.includes(',') && !exists(given) ? undefined : dirname(resolve(given))
}

/** Gives a dictionary for the configuration of a plugin. */
export async function readSource(
  { kind, path }: Source,
  files: Files,
  warn: (problem: Problem) => void,
): Promise<Statement[] | RawDict> {
  if (kind === 'missing') {
    // A bare word has been made a path by now.
    const word = relative('.', path)
    const hint = word.includes(sep) ? undefined : `For one host, add a comma: -i ${word},`
    throw new MusterError('it does not exist', { hint })
  }
  if (kind === 'script') return runInventoryScript(path)
  if (kind === 'list') {
    const names = splitAtCommas(path)
    return names.flatMap((name) => hostStatements(name, 'ungrouped', new Map()))
  }
  if (path.endsWith('.toml')) throw new MusterError(`${path} is TOML`, { hint: 'Write the inventory as INI or YAML.' })
  const text = files.text(path)
  if (!looksLikeYaml(text)) return parseIniInventory(text, path, warn)
  const data = files.parse(text, path) ?? new Map()
  if (data instanceof Map) return typeof data.get('plugin') === 'string' ? data : readYamlInventory(data, warn)
  throw new MusterError('a YAML inventory must be a dictionary of groups', { at: { file: path, line: 1, column: 1 } })
}

/** By its content: inventories often have no extension, or the wrong one. */
function looksLikeYaml(text: string): boolean {
  const firstLine = /^[ \t]*([^\s#;].*)/m.exec(text)?.[1] ?? ''
  return /^(?:---|- |%|\{|[^=[]*[^:=[]:(?:\s|$))/.test(firstLine)
}
