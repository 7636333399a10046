import { readdirSync } from 'node:fs'
import { extname, join } from 'node:path'
import { expandPath } from '../../config/config-file.ts'
import { isFolder } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { type Dict, type Raw, type RawDict, Sealed, Template, type Value } from '../../core/value.ts'
import { mergeRaw } from '../../inventory/merge.ts'
import { isFinished, requireFile } from '../../jinja/index.ts'
import { compileRegex } from '../../python/regex.ts'
import { defineModule, type TaskContext } from '../sdk/module.ts'
import { type Arguments, boolean, integer, listOf, oneOf, path, text } from '../sdk/params.ts'
import { atMostOne, ParameterError } from '../sdk/read-arguments.ts'

const params = {
  file: path(),
  dir: path().describe('Read every file of a folder, in order of name.'),
  name: text().describe('Put what is read under this one variable.'),
  depth: integer().default(0).describe('How many levels of `dir` to read; 0 is all.'),
  files_matching: text().describe('A regular expression for the names to read.'),
  ignore_files: listOf(text()).default([]),
  extensions: listOf(text()).default(['json', 'yaml', 'yml']),
  ignore_unknown_extensions: boolean().default(false),
  hash_behaviour: oneOf('replace', 'merge').default('replace'),
}

export const includeVars = defineModule({
  name: 'include_vars',
  summary: "Read variables from the controller's files.",
  effect: 'includes-variables',
  freeForm: 'file',
  params,

  run(args, task) {
    atMostOne(args, 'file', 'dir')
    const paths = args.dir === undefined ? [oneFile(args.file, task)] : filesIn(findFolder(args.dir, task), args, 1)
    const join = (under: Raw | undefined, over: Raw) => (args.hash_behaviour === 'merge' ? mergeRaw(under, over) : over)
    const read = new Map<string, Raw>()
    for (const [name, value] of paths.flatMap((path) => [...task.files.variables(path)])) {
      read.set(name, join(read.get(name), value))
    }
    const variables = args.name === undefined ? read : new Map<string, Raw>([[args.name, read]])
    for (const [name, value] of variables) variables.set(name, join(task.scope.get(name), value))
    return {
      fields: { ansible_facts: asWritten(variables), ansible_included_var_files: paths },
      sets: { layer: 'include_vars', variables },
    }
  },
})

function oneFile(file: string | undefined, { scope }: TaskContext): string {
  if (file === undefined) throw new MusterError('include_vars needs a file or a dir')
  return requireFile(file.trim(), 'vars', scope.surroundings)
}

function findFolder(dir: string, { scope }: TaskContext): string {
  const candidates = scope.surroundings.searchPath('vars').map((folder) => expandPath(dir, folder, process.env))
  const found = candidates.find(isFolder)
  if (found) return found
  throw new ParameterError('dir', `there is no folder ${dir}`, `Looked for: ${[...new Set(candidates)].join(', ')}.`)
}

function filesIn(folder: string, args: Arguments<typeof params>, level: number): string[] {
  const matches = (pattern: string, name: string) => compileRegex(pattern).search(name) !== undefined
  const names = readdirSync(folder).sort()
  const files = names.filter((name) => {
    if (isFolder(join(folder, name)) || !matches(args.files_matching ?? '', name)) return false
    if (args.ignore_files.some((pattern) => matches(`${pattern}$`, name))) return false
    const known = args.extensions.includes(extname(name).slice(1))
    if (known || args.ignore_unknown_extensions) return known
    throw new MusterError(`${join(folder, name)} does not have one of the extensions ${args.extensions.join(', ')}`, {
      hint: 'Add its extension to extensions, or set ignore_unknown_extensions: true.',
    })
  })
  const below = level === args.depth ? [] : names.map((name) => join(folder, name)).filter(isFolder)
  return [...files.map((name) => join(folder, name)), ...below.flatMap((each) => filesIn(each, args, level + 1))]
}

// Every host that reads a file has it in its result.
const shown = new WeakMap<Raw[] | RawDict, Value>()

/** For the result, without running a template or opening a vault that nothing may ever read. */
function asWritten(raw: Raw): Value {
  if (isFinished(raw)) return raw
  if (raw instanceof Template) return raw.text
  if (raw instanceof Sealed) return '(encrypted)'
  if (!(raw instanceof Map || Array.isArray(raw))) return raw
  const written = shown.get(raw) ?? (Array.isArray(raw) ? raw.map(asWritten) : entriesAsWritten(raw))
  shown.set(raw, written)
  return written
}

function entriesAsWritten(dict: RawDict): Dict {
  const written: Dict = new Map()
  for (const [key, value] of dict) written.set(asWritten(key), asWritten(value))
  return written
}
