import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import { type Dict, type Raw, type RawDict, Template } from '../../core/value.ts'
import { resolve, UndefinedError } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { parseDictText } from '../../modules/sdk/dict-text.ts'
import { expressionKind, type Module } from '../../modules/sdk/module.ts'
import { spellings } from '../../modules/sdk/read-arguments.ts'
import { type Action, FREE_FORM } from '../../playbook/model.ts'
import { toText, typeName } from '../../python/text.ts'
import type { Frame } from '../plays/frame.ts'
import { textKeyword, valueKeyword } from '../plays/keywords.ts'
import { refuseAccidentalZero } from './strict-numbers.ts'

/** A task's arguments as written, over its `module_defaults` and any that a template gives as a whole. */
export function writtenArguments(module: Module, action: Action, frame: Frame, scope: Scope): RawDict {
  const groupDefaults = module.defaultsGroup && frame.moduleDefaults.get(`group/${module.defaultsGroup}`)
  const known = spellings(module.params)
  const ofGroup = [...entriesOf(groupDefaults, 'module_defaults', scope)]
  const sources = [
    ofGroup.filter(([key]) => typeof key === 'string' && known.has(key)),
    entriesOf(frame.moduleDefaults.get(module.name), 'module_defaults', scope),
    ...action.argumentTemplates.map((template) => entriesOf(template, 'the arguments', scope)),
    action.args,
  ]
  const written: RawDict = new Map()
  for (const [key, value] of sources.flatMap((source) => [...source])) {
    const name = key instanceof Template ? (textKeyword(key, scope) ?? '') : key
    if (name === FREE_FORM && !module.freeForm && (!module.openEnded || module.effect === 'adds-hosts')) {
      throw new MusterError(`${module.name} takes only name=value arguments`, {
        at: action.at,
        hint: 'Quote a value that holds spaces.',
      })
    }
    const own = name === FREE_FORM ? module.freeForm : typeof name === 'string' && known.get(name)
    written.set(own || name, value)
  }
  return written
}

function entriesOf(raw: Raw | undefined, what: string, scope: Scope): RawDict {
  if (raw instanceof Map) return raw
  const value = valueKeyword(raw, scope) ?? new Map()
  const entries = typeof value === 'string' && value.trimStart().startsWith('{') ? parseDictText(value) : value
  if (entries instanceof Map) return entries
  throw new MusterError(`${what} must be a dictionary, not ${typeName(value)}`, {
    at: raw instanceof Template ? raw.at : undefined,
  })
}

/** The arguments with their templates worked out. A module reads its expressions for itself. */
export function resolveArguments(module: Module, written: RawDict, scope: Scope): Dict {
  const templated = [...written].filter(([name]) => !expressionKind(module, name))
  const args = resolve(new Map(templated), scope) as Dict
  for (const [name, raw] of templated) {
    if (typeof name !== 'string') continue
    const param = entryOf(module.params, name)
    if (param) refuseAccidentalZero(param, name, raw, args.get(name) ?? null, scope)
  }
  return args
}

export function resolveEnvironment(module: Module, frame: Frame, scope: Scope): Map<string, string> {
  /** A play's environment may use the very facts that are being gathered. Only what needs them is left out. */
  function known<K, V>(work: () => Map<K, V>): [K, V][] {
    try {
      return [...work()]
    } catch (error) {
      if (error instanceof UndefinedError && module.effect === 'gathers-facts') return []
      throw error
    }
  }
  const entries = frame.environment
    .flatMap((raw) => known(() => entriesOf(raw, 'environment', scope)))
    .flatMap((entry) => known(() => resolve(new Map([entry]), scope) as Dict))
  return new Map(entries.map(([name, value]) => [toText(name), toText(value)]))
}
