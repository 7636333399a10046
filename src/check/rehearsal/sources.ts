import { MusterError, type Position } from '../../core/errors.ts'
import { asBoolean, type Raw, Sealed, type Template, type Value, type Variables } from '../../core/value.ts'
import { type Library, resolve } from '../../jinja/index.ts'
import { type Scope, scopeWithoutHosts } from '../../jinja/scope.ts'
import { keyPosition } from '../../yaml/positions.ts'
import { inspected, templatesIn } from '../templates.ts'
import { unlessRefused } from '../unless-refused.ts'

/** Somewhere that variables come from: a known one that is or may be in force, or one whose content is unknown. */
export type Source =
  | { readonly variables: Variables; readonly sure: boolean; readonly origin?: string }
  | { readonly maySet: (name: string) => boolean }

export const ANYTHING: Source = { maySet: () => true }

/** A value that only the run will know. Check opens no sealed value, so this one is passed over like a vault's. */
export const UNKNOWN: Raw = new Sealed(() => '')

/** Layers that are given weakest first, as sources. */
export const known = (layers: readonly (Variables | undefined)[]): Source[] =>
  layers.map((variables) => (variables ? { variables, sure: true } : ANYTHING)).reverse()

export interface Definition {
  readonly value: Raw
  readonly at: Position | undefined
  /** Where it was given, if not in a file. */
  readonly origin?: string | undefined
  /** It is the one in force. */
  readonly sure: boolean
}

/** What a variable may turn out to be. If it is `settled` and has no definition, it is undefined. */
export interface Possibilities {
  readonly definitions: readonly Definition[]
  readonly settled: boolean
  /** It may have none of these definitions, and no other. */
  readonly mayBeUndefined: boolean
}

/** `sources` come strongest first. */
export function possibilitiesOf(name: string, sources: readonly Source[]): Possibilities {
  const definitions: Definition[] = []
  let settled = true
  for (const source of sources) {
    if ('maySet' in source) {
      settled &&= !source.maySet(name)
      continue
    }
    const value = source.variables.get(name)
    if (value === undefined) continue
    settled &&= source.sure
    definitions.push({ value, at: keyPosition(source.variables, name), origin: source.origin, sure: settled })
    if (source.sure) return { definitions, settled, mayBeUndefined: false }
  }
  return { definitions, settled, mayBeUndefined: true }
}

export const mayBeOn = (keyword: Raw | undefined) => keyword !== undefined && asBoolean(keyword) !== false

// Templates are compiled once for each library.
const withoutPlugins = new WeakMap<Library, Library>()

/** One that has no variable, reads no file and runs no plugin. */
export function inertScope(given: Library): Scope {
  const library = withoutPlugins.get(given) ?? { ...given, plugins: undefined }
  withoutPlugins.set(given, library)
  const surroundings = { baseFolder: '.', searchPath: () => [], readFile: () => Buffer.of(), readOnly: true, warn() {} }
  return scopeWithoutHosts(new Map(), { ...surroundings, library })
}

const notKnown = () => new MusterError('this is known only during the run')

/** The value of data whose templates need only variables that are settled, and no lookup, fact or chance. */
export function constantOf(raw: Raw, sources: readonly Source[], library: Library): Value | undefined {
  function pure(value: Raw): Raw {
    const unsteady = (template: Template) => {
      const { calls, filters } = inspected(template, library)
      const isOwn = [...filters].some((name) => library.plugins?.find('filter', name, true))
      return isOwn || calls.size > 0 || filters.has('random') || filters.has('shuffle') || /\bis\b/.test(template.text)
    }
    if (holdsSealed(value) || templatesIn(value).some(unsteady)) throw notKnown()
    return value
  }
  function get(name: string): Raw | undefined {
    const { definitions, settled } = possibilitiesOf(name, sources)
    if (!settled || (definitions.length === 0 && name.startsWith('ansible_'))) throw notKnown()
    return definitions[0] && pure(definitions[0].value)
  }
  return unlessRefused(() => resolve(pure(raw), { ...inertScope(library), get }))
}

function holdsSealed(raw: Raw): boolean {
  if (raw instanceof Map) return [...raw.values()].some(holdsSealed)
  return Array.isArray(raw) ? raw.some(holdsSealed) : raw instanceof Sealed
}
