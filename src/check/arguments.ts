import { MusterError, type Position, type Problem, problemOf } from '../core/errors.ts'
import { isLiteral, type Raw, type RawDict, Template } from '../core/value.ts'
import type { Library } from '../jinja/index.ts'
import { expressionKind, type Module } from '../modules/sdk/module.ts'
import type { Param, Params } from '../modules/sdk/params.ts'
import { ParameterError, readArgument, spellings, unknownParameter } from '../modules/sdk/read-arguments.ts'
import { type Action, FREE_FORM } from '../playbook/model.ts'
import { keyPosition, valuePosition } from '../yaml/positions.ts'
import { writtenText } from '../yaml/variables.ts'
import { conditionProblems, templateProblems } from './templates.ts'
import type { StepContext } from './walk.ts'

export function argumentProblems(
  action: Action,
  module: Module,
  around: Pick<StepContext, 'library' | 'moduleDefaults'>,
): Problem[] {
  const { args, at, argumentTemplates } = action
  const { library } = around
  const problems = [...args].flatMap(([key, value]): Problem[] => {
    const keyAt = keyPosition(args, key) ?? at
    const valueAt = valuePosition(args, key) ?? keyAt
    const written = key === FREE_FORM ? module.freeForm : writtenText(key)
    if (written === undefined) return module.openEnded ? [] : [strayWords(module, keyAt)]
    const name = spellings(module.params).get(written) ?? written
    if (expressionKind(module, name)) return expressionProblems(library, value, valueAt)
    const param = spellings(module.params).has(written) ? module.params[name] : undefined
    const inTemplates = templateProblems(library, key, value)
    if (param) return [...inTemplates, ...valueProblems(param, value, name, valueAt, keyAt)]
    if (module.openEnded || key instanceof Template) return inTemplates
    const unknown = problemOf(unknownParameter(module.params, written), severityOfExtra(value))
    return [{ ...unknown, at: keyAt }, ...inTemplates]
  })
  const defaulted = [...around.moduleDefaults].some((name) => name === module.name || name.startsWith('group/'))
  const more = defaulted || argumentTemplates.length > 0 || [...args.keys()].some((key) => key instanceof Template)
  // A misspelt parameter is probably the missing one.
  if (more || problems.some(({ message }) => message.startsWith('unknown parameter'))) return problems
  return [...problems, ...missingProblems(module, action)]
}

/** A parameter whose value turns out to be `omit` is never passed. */
const severityOfExtra = (value: Raw) => (value instanceof Template && /\bomit\b/.test(value.text) ? 'warning' : 'error')

function strayWords({ name }: Module, at: Position): Problem {
  return {
    severity: 'error',
    message: `${name} takes only key=value arguments, and there are other words here`,
    at,
    hint: 'Quote a value that has spaces, and put no spaces around =. In the YAML form, put a space after each colon.',
  }
}

function missingProblems({ name, params, freeForm }: Module, { args, at }: Action): Problem[] {
  const given = [...args].flatMap(([key, value]) =>
    value === null ? [] : spellings(params).get(key === FREE_FORM ? (freeForm ?? '') : writtenText(key)),
  )
  const missing = Object.keys(params).filter((key) => params[key]?.declaration.required && !given.includes(key))
  if (missing.length === 0) return []
  const hint = `Add ${missing.map((key) => `"${key}: ..."`).join(' and ')} under ${name}.`
  return [{ severity: 'error', message: `missing required arguments: ${missing.join(', ')}`, at, hint }]
}

function expressionProblems(library: Library, value: Raw, at: Position): Problem[] {
  const items = Array.isArray(value)
    ? value.map((item, index) => ({ item, at: valuePosition(value, index) ?? at }))
    : [{ item: value, at }]
  return items.flatMap(({ item, at }) =>
    typeof item === 'string' ? conditionProblems(library, [{ text: item, at }]) : templateProblems(library, item),
  )
}

function valueProblems(param: Param<unknown>, value: Raw, name: string, at: Position, keyAt = at): Problem[] {
  const { item, fields, refusal, openEnded } = param.declaration
  if (value === null) return []
  if (item && Array.isArray(value)) {
    const inItems = value.flatMap((each, index) => valueProblems(item, each, name, valuePosition(value, index) ?? at))
    if (inItems.length > 0) return inItems
  }
  if (fields && !openEnded && value instanceof Map) {
    const inFields = fieldProblems(fields, value, name, at)
    if (inFields.length > 0) return inFields
  }
  if (!isLiteral(value)) return []
  try {
    readArgument(param, value, name)
    return []
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    return [{ ...problemOf(error), at: refusal && error instanceof ParameterError ? keyAt : at }]
  }
}

function fieldProblems(fields: Params, dict: RawDict, within: string, at: Position): Problem[] {
  return [...dict].flatMap(([key, value]): Problem[] => {
    if (typeof key !== 'string') return []
    const keyAt = keyPosition(dict, key) ?? at
    const name = spellings(fields).get(key)
    const field = name === undefined ? undefined : fields[name]
    if (field) return valueProblems(field, value, `${within}.${name}`, valuePosition(dict, key) ?? keyAt, keyAt)
    return [{ ...problemOf(unknownParameter(fields, key, within)), at: keyAt, severity: severityOfExtra(value) }]
  })
}
