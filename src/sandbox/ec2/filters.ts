import type { Filter, Tag } from '@aws-sdk/client-ec2'
import { entryOf } from '../../core/entry-of.ts'
import { ApiError } from '../api/api-error.ts'
import { invalidValue } from './errors.ts'

/** Each filter's name, with the dotted path of the field that it reads. A path may lead through lists. */
export type FilterPaths = Readonly<Record<string, string>>

export const TAG_FILTERS: FilterPaths = { 'tag-key': 'Tags.Key', 'tag-value': 'Tags.Value' }

const MOST_FILTERS = 50
const MOST_VALUES = 200
const LONGEST_VALUE = 255

function valuesAt(value: unknown, path: readonly string[]): string[] {
  if (value === undefined) return []
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path))
  const [step, ...rest] = path
  if (step !== undefined) return valuesAt((value as Record<string, unknown>)[step], rest)
  return [value instanceof Date ? value.toISOString() : String(value)]
}

/** `*` is any text and `?` one character, unless a backslash stands before them. */
function wildcardSource(pattern: string): string {
  return pattern.replace(/\\[*?\\]|[^\w]/gu, (part) => {
    if (part === '*') return '.*'
    if (part === '?') return '.'
    return `\\u{${[...part].at(-1)?.codePointAt(0)?.toString(16)}}`
  })
}

function reader(name: string, paths: FilterPaths): (item: object) => string[] {
  const key = /^tag:(.*)/s.exec(name)?.[1]
  if (key !== undefined && 'tag-key' in paths) {
    return ({ Tags = [] }: { Tags?: Tag[] }) => Tags.filter(({ Key }) => Key === key).map(({ Value = '' }) => Value)
  }
  const path = entryOf(paths, name)?.split('.')
  if (!path) throw invalidValue(`The filter '${name}' is invalid`)
  return (item) => valuesAt(item, path)
}

/** An item must pass every filter, by matching any of its values. */
export function applyFilters<T extends object>(items: T[], filters: readonly Filter[] = [], paths: FilterPaths): T[] {
  const values = filters.flatMap(({ Values = [] }) => Values)
  const exceeded = (what: string) => new ApiError('FilterLimitExceeded', `A call takes at most ${what}`)
  if (filters.length > MOST_FILTERS) throw exceeded(`${MOST_FILTERS} filters`)
  if (values.length > MOST_VALUES) throw exceeded(`${MOST_VALUES} filter values`)
  if (values.some(({ length }) => length > LONGEST_VALUE)) throw exceeded(`${LONGEST_VALUE} characters in a value`)

  const tests = filters.map(({ Name = '', Values = [] }) => {
    const read = reader(Name, paths)
    if (Values.length === 0) throw invalidValue(`The filter '${Name}' has no values`)
    const pattern = new RegExp(`^(?:${Values.map(wildcardSource).join('|')})$`, 'su')
    return (item: T) => read(item).some((value) => pattern.test(value))
  })
  return items.filter((item) => tests.every((passes) => passes(item)))
}
