import { MusterError, type Position, type Problem, problemOf } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { type Raw, type RawDict, Sealed, Template, type Value } from '../../core/value.ts'
import type { Param, Params } from '../../modules/sdk/params.ts'
import { keyPosition, positionOf, valuePosition } from '../../yaml/positions.ts'
import { writtenText } from '../../yaml/variables.ts'
import { LITERAL_ONLY, networkParams, stackFileParams } from './declaration.ts'

const GROUP_NAME = /^[A-Za-z_][\w-]*$/
const TAKEN_NAMES = ['all', 'ungrouped', 'localhost']

function holds(raw: Raw, kind: typeof Template | typeof Sealed): boolean {
  return raw instanceof Map || Array.isArray(raw)
    ? [...raw.values()].some((each) => holds(each, kind))
    : raw instanceof kind
}

const mistake = (message: string, at: Position | undefined, hint?: string): Problem[] => [
  { severity: 'error', message, at, hint },
]

/** Every way in which a stack file departs from its declaration, each with its place. */
export function validate(file: RawDict): Problem[] {
  const plays = file.get('plays') ?? []
  const notPlays = mistake('plays must be a list', valuePosition(file, 'plays'), 'Start each play with "- hosts:".')
  return [...checkRecord(stackFileParams, file), ...(Array.isArray(plays) ? [] : notPlays)]
}

function checkRecord(params: Params, given: RawDict, whole = 'a stack file'): Problem[] {
  const known = Object.keys(params)
  const wrong = [...given].flatMap(([key, value]) => {
    const name = writtenText(key)
    const param = known.includes(name) ? params[name] : undefined
    if (param) {
      return value === null || name === 'plays' ? [] : checkValue(param, name, value, valuePosition(given, key))
    }
    const hint = didYouMean(name, known) ?? `The keys here are: ${known.join(', ')}.`
    return mistake(`unknown key "${name}"`, keyPosition(given, key), hint)
  })
  const missing = Object.entries(params).flatMap(([name, { declaration }]) =>
    declaration.required && (given.get(name) ?? null) === null
      ? mistake(`${whole} needs "${name}"`, positionOf(given), declaration.description)
      : [],
  )
  return [...wrong, ...missing]
}

function checkGroups(group: Param<unknown>, groups: RawDict): Problem[] {
  return [...groups].flatMap(([key, settings]) => {
    if (typeof key !== 'string' || !GROUP_NAME.test(key) || TAKEN_NAMES.includes(key)) {
      const hint = `Use letters, digits, _ and -, starting with a letter, and none of ${TAKEN_NAMES.join(', ')}.`
      return mistake(`"${writtenText(key)}" cannot be the name of a group`, keyPosition(groups, key), hint)
    }
    return settings === null ? [] : checkValue(group, key, settings, valuePosition(groups, key))
  })
}

function checkValue(param: Param<unknown>, name: string, value: Raw, at: Position | undefined): Problem[] {
  const { type, fields, item } = param.declaration
  if (fields === networkParams && holds(value, Template)) return mistake(`${name} cannot hold a template`, at)
  if (value instanceof Map && fields) return checkRecord(fields, value, name)
  if (type === 'list' && item?.declaration.fields && !(value instanceof Template)) {
    if (!Array.isArray(value)) return mistake(`${name} must be a list`, at, 'Start each entry with "- ".')
    return value.flatMap((each, index) =>
      checkValue(item, `an entry of ${name}`, each, valuePosition(value, index) ?? at),
    )
  }
  if (value instanceof Map && type === 'dictionary' && item) return checkGroups(item, value)
  if (holds(value, Sealed)) {
    return mistake(`${name} cannot hold a !vault value`, at, 'Put it in group_vars/, or give it with -e.')
  }
  if (holds(value, Template)) {
    const hint = name === 'stack' ? 'Give the name with --stack.' : undefined
    return LITERAL_ONLY.has(name) || fields ? mistake(`${name} cannot be a template`, at, hint) : []
  }
  if (type === 'dictionary' && !(value instanceof Map)) {
    return mistake(`${name} must be a dictionary`, at, 'Write each setting as "name: value".')
  }
  if ((type === 'text' || type === 'path') && (value instanceof Map || Array.isArray(value))) {
    return mistake(`${name} must be text`, at)
  }
  try {
    param.read(value as Value, name)
    return []
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    return [{ ...problemOf(error), at }]
  }
}
