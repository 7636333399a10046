import { TaskFailure } from '../../core/errors.ts'
import { asBoolean, type Dict, type Value } from '../../core/value.ts'
import { OMIT, resolve } from '../../jinja/index.ts'
import { toText } from '../../python/text.ts'
import { defineModule } from '../sdk/module.ts'
import { anything, boolean, dictionary, integer, listOf, number, type Param } from '../sdk/params.ts'
import { ParameterError } from '../sdk/read-arguments.ts'

export const validateArgumentSpec = defineModule({
  name: 'validate_argument_spec',
  summary: "Check variables against a declaration, as a role's meta/argument_specs.yml does.",
  notes: ['It checks `type`, `elements`, `required`, `choices`, `aliases` and nested `options`.'],
  params: { argument_spec: dictionary().required(), provided_arguments: dictionary() },

  run({ argument_spec: spec, provided_arguments: provided }, { scope }) {
    const given: Dict = new Map()
    for (const name of spec.keys()) {
      const raw = scope.get(toText(name))
      const value = raw === undefined ? OMIT : resolve(raw, scope)
      if (value !== OMIT) given.set(name, value)
    }
    const errors = optionErrors(spec, new Map([...given, ...(provided ?? [])]), '')
    if (errors.length === 0) return { fields: { changed: false, msg: 'The arguments are valid' } }
    throw new TaskFailure(`the arguments are not valid: ${errors.join('; ')}`, { argument_errors: errors })
  },
})

const listIn = (rules: Dict, key: string) => [rules.get(key) ?? []].flat()

function optionErrors(spec: Dict, given: Dict, prefix: string): string[] {
  const unknown = new Set(given.keys())
  const errors = [...spec].flatMap(([name, declared]) => {
    const rules: Dict = declared instanceof Map ? declared : new Map()
    const [spelling] = [name, ...listIn(rules, 'aliases')].filter((key) => unknown.delete(key))
    const label = prefix + toText(name)
    if (spelling !== undefined) return valueErrors(rules, rules.get('type'), given.get(spelling) ?? null, label)
    return asBoolean(rules.get('required')) ? [`missing required arguments: ${label}`] : []
  })
  return [...errors, ...[...unknown].map((name) => `unknown argument ${prefix}${toText(name)}`)]
}

const TYPES: Record<string, () => Param<Value | undefined> | Param<Value[] | undefined>> = {
  int: integer,
  float: number,
  bool: boolean,
  dict: dictionary,
  list: () => listOf(anything()),
}

function valueErrors(rules: Dict, type: Value | undefined, given: Value, label: string, inList = false): string[] {
  // To Python, a boolean is a whole number.
  if (given === null || (typeof given === 'boolean' && (type === 'int' || type === 'float'))) return []
  let value: Value
  try {
    value = (TYPES[toText(type ?? 'str')] ?? anything)().read(given, label) ?? null
  } catch (error) {
    if (error instanceof ParameterError) return [error.message]
    throw error
  }
  if (type === 'list' && Array.isArray(value) && !inList) {
    return value.flatMap((item) => valueErrors(rules, rules.get('elements'), item, label, true))
  }
  const options = rules.get('options')
  if (value instanceof Map && options instanceof Map) return optionErrors(options, value, `${label}.`)
  const choices = listIn(rules, 'choices')
  const isChosen = (choice: Value) =>
    toText(choice) === toText(value) || (typeof value === 'boolean' && asBoolean(choice) === value)
  if (choices.length === 0 || choices.some(isChosen)) return []
  return [`${label} must be one of ${choices.map(toText).join(', ')}, not ${toText(value)}`]
}
