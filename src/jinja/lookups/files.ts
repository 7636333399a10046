import { isAbsolute, join } from 'node:path'
import { isFolder } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { strip } from '../../python/str.ts'
import { basename, dirname } from '../filters/paths.ts'
import { globFiles } from '../glob.ts'
import { decode } from '../runtime/bytes.ts'
import { asDict, asText, listed, oneOf, optional } from '../runtime/convert.ts'
import { finish } from '../runtime/finish.ts'
import type { Site } from '../runtime/frame.ts'
import { takes } from '../runtime/routine.ts'
import { type FileKind, withVariables } from '../runtime/scope.ts'
import { Undefined } from '../runtime/undefined.ts'
import { candidates, findFile, requireFile } from '../search.ts'
import { runFile } from '../template-file.ts'
import { type Lookups, switchOption } from './lookup.ts'

function readText(name: Value, { scope: { surroundings } }: Site): string {
  return decode(surroundings.readFile(requireFile(asText(name), 'files', surroundings)))
}

function glob(pattern: string, { scope: { surroundings } }: Site): string[] {
  for (const folder of candidates(dirname(pattern) || '.', 'files', surroundings).filter(isFolder)) {
    const files = globFiles(basename(pattern), folder.replace(/(?<=.)\/$/, ''))
    if (files.length > 0) return files
  }
  return []
}

/** Names that rest on an undefined variable are passed over. */
const namesIn = (value: Value | undefined, separators: RegExp): string[] =>
  listed(value ?? []).flatMap((name) => {
    if (name instanceof Undefined) return []
    return Array.isArray(name) ? namesIn(name, separators) : asText(name).split(separators)
  })

function places(files: Value | undefined, paths: Value | undefined): string[] {
  const [names, folders] = [namesIn(files, /[,;]/), namesIn(paths, /[,:;]/)]
  return folders.length === 0
    ? names
    : folders.flatMap((folder) => names.map((name) => (isAbsolute(name) ? name : join(folder, name))))
}

const firstFound = takes('files? paths? skip?', (terms: Value[], files, paths, skip, { site }): Value[] => {
  let skips = switchOption(skip, false)
  const wanted = (terms.length > 0 ? terms.flat() : [files ?? []]).flatMap((term) => {
    if (!(term instanceof Map)) return places(term, paths)
    for (const key of term.keys()) oneOf('a key of first_found', key, ['files', 'paths', 'skip'])
    skips = switchOption(term.get('skip'), skips)
    return places(term.get('files') ?? files, term.get('paths') ?? paths)
  })
  const { surroundings } = site.scope
  // Outside `with_first_found`, Ansible looks in no subfolder. Until 2.19 it looked in files/.
  const kinds: FileKind[] = surroundings.soughtKind ? [surroundings.soughtKind] : ['.', 'files']
  for (const kind of kinds) {
    for (const name of wanted) {
      const found = findFile(name, kind, surroundings)
      if (found) return [found]
    }
  }
  if (skips) return []
  throw new MusterError(`none of these files exists: ${wanted.join(', ')}`, {
    hint: 'Set "skip: true" if that is fine.',
  })
})

// Results always keep their types, so convert_data and jinja2_native have nothing to change.
const template = takes(
  'template_vars? variable_start_string? variable_end_string? comment_start_string? comment_end_string? trim_blocks? convert_data? jinja2_native?',
  (
    terms: Value[],
    variables = new Map(),
    open,
    close,
    commentOpen,
    commentClose,
    trim,
    _convert,
    _native,
    { site },
  ) => {
    const scope = withVariables(
      site.scope,
      new Map(Array.from(asDict(finish(variables)), ([name, value]) => [asText(name), value])),
    )
    const [variableStart, variableEnd, commentStart, commentEnd] = [open, close, commentOpen, commentClose].map(
      (mark) => optional(mark, asText),
    )
    const options = { variableStart, variableEnd, commentStart, commentEnd, trimBlocks: switchOption(trim, true) }
    return terms.map((name) =>
      runFile(requireFile(asText(name), 'templates', scope.surroundings), scope, { ...options, name: asText(name) }),
    )
  },
)

export const FILE_LOOKUPS: Lookups = {
  file: takes('lstrip? rstrip?', (terms, left, right, { site }) =>
    terms.map((name) => {
      const text = readText(name, site)
      const trimmed = switchOption(left, false) ? strip(text, undefined, 'start') : text
      return switchOption(right, true) ? strip(trimmed, undefined, 'end') : trimmed
    }),
  ),
  unvault: takes('', (terms, { site }) => terms.map((name) => readText(name, site))),
  fileglob: takes('', (terms, { site }) => terms.flatMap((pattern) => glob(asText(pattern), site))),
  first_found: firstFound,
  template,
}
