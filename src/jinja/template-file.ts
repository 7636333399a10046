import { statSync } from 'node:fs'
import { hostname, userInfo } from 'node:os'
import { resolve } from 'node:path'
import { MusterError } from '../core/errors.ts'
import type { Raw, Value } from '../core/value.ts'
import { DateTime } from '../python/datetime.ts'
import { render } from './render.ts'
import { outputText } from './runtime/finish.ts'
import { type Scope, withVariables } from './runtime/scope.ts'
import { readTemplate } from './search.ts'
import { type Dialect, FILE_DIALECT } from './syntax/dialect.ts'
import { placed } from './syntax/source.ts'

export type RenderOptions = { readonly [Key in keyof Dialect]?: Dialect[Key] | undefined } & {
  /** The template's name as the user wrote it: `template_path`. */
  readonly name?: string | undefined
  /** Where the result is going: `template_destpath`. */
  readonly destination?: string | undefined
}

// Compiled templates are cached by dialect, so equal dialects must be one object.
const dialects = new Map<string, Dialect>()

function dialectOf({ name: _name, destination: _destination, ...settings }: RenderOptions): Dialect {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined)
  const wanted: Dialect = { ...FILE_DIALECT, ...Object.fromEntries(given) }
  const starts = new Set([wanted.variableStart, wanted.blockStart, wanted.commentStart])
  if (starts.size < 3 || Object.values(wanted).includes('')) {
    throw new MusterError('the start strings of variables, blocks and comments must differ, and no marker may be empty')
  }
  const key = JSON.stringify(wanted)
  return dialects.get(key) ?? dialects.set(key, wanted).get(key) ?? wanted
}

function templateVariables(path: string, scope: Scope, { name, destination }: RenderOptions): Map<string, Raw> {
  const { uid, mtime } = statSync(path)
  const variables = new Map<string, Raw>([
    ['template_host', hostname()],
    ['template_path', name ?? path],
    ['template_fullpath', resolve(path)],
    ['template_destpath', destination ?? null],
    ['template_uid', uid === process.getuid?.() ? userName() : uid],
    ['template_mtime', DateTime.at(mtime, 'local', false)],
    ['template_run_date', DateTime.at(new Date(), 'local', false)],
  ])
  return scope.get('ansible_managed') === undefined ? variables.set('ansible_managed', 'Ansible managed') : variables
}

function userName(): string | number {
  try {
    return userInfo().username
  } catch {
    // A container may run under a uid that has no name.
    return process.getuid?.() ?? 0
  }
}

export function runFile(path: string, scope: Scope, options: RenderOptions): Value {
  const source = readTemplate(path, scope.surroundings)
  return render(source, dialectOf(options), withVariables(scope, templateVariables(path, scope, options)))
}

export function renderFile(path: string, scope: Scope, options: RenderOptions = {}): string {
  try {
    return outputText(runFile(path, scope, options))
  } catch (error) {
    throw placed(error, { file: path, text: '' })
  }
}
