// Every step of a template that can respell a value runs through here, so that what it makes of a secret is masked.

import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { PyObject } from '../../python/objects.ts'
import { toText } from '../../python/text.ts'
import { anyShredded, isShred, keepDerived, keepQuotedIn, shredsOf } from '../../secrets/derived-secrets.ts'
import { anySecrets, holdsSecret, isDigit, isFieldName, SHORTEST } from '../../secrets/secrets.ts'
import { Bytes } from './bytes.ts'
import { LazyDict, settledItems, watchingReads } from './lazy.ts'
import type { Call } from './routine.ts'

const isShredded = (list: readonly Value[]) => anyShredded() && holdsSecret(shredsOf(list, settledItems))

/** The texts, numbers and keys in the values. Nothing that is lazy is worked out for this. */
function textsIn(values: readonly Value[], side: 'input' | 'result'): string[] {
  const texts: string[] = []
  let seen: Set<Value> | undefined

  function visit(value: Value, inShredded = false): void {
    if (value === null || typeof value === 'boolean' || value instanceof LazyDict) return
    if (typeof value !== 'object') {
      if (!inShredded || !isShred(`${value}`)) texts.push(`${value}`)
    } else if (Array.isArray(value) || value instanceof Map) {
      seen ??= new Set()
      if (seen.size === seen.add(value).size) return
      if (value instanceof Map) visitDict(value)
      else visitList(value, inShredded)
    } else if (!(value instanceof PyObject) || value.storable || value instanceof Bytes) texts.push(toText(value))
  }

  function visitList(list: Value[], inShredded: boolean): void {
    const shredded = !inShredded && side === 'input' && isShredded(list)
    if (shredded) texts.push(shredsOf(list, settledItems))
    for (const item of settledItems(list)) visit(item, inShredded || shredded)
  }

  function visitDict(dict: Map<Value, Value>): void {
    for (const [key, item] of dict) {
      if (side === 'input' || typeof key !== 'string' || !isFieldName(key)) visit(key)
      visit(item)
    }
  }

  for (const value of values) visit(value)
  return texts
}

const tellsNothing = (result: Value) =>
  result === null ||
  typeof result === 'boolean' ||
  (typeof result === 'number' && Math.abs(result) < 10 ** (SHORTEST - 1))

/** Runs a step that may make new text or numbers of its inputs. */
export function deriving<Result extends Value>(inputs: readonly Value[], work: () => Result): Result {
  const read: Value[] = []
  const sources = () => textsIn([...inputs, ...read], 'input')
  try {
    const result = watchingReads(read, work)
    if (anySecrets() && !tellsNothing(result) && !inputs.includes(result)) {
      keepDerived(sources(), () => textsIn([result], 'result'))
    }
    return result
  } catch (error) {
    if (anySecrets() && error instanceof MusterError) keepQuotedIn(`${error.message}\n${error.hint ?? ''}`, sources())
    throw error
  }
}

/** Side by side, texts and integers stay as they are, unless a number runs into another. */
function joinsIntact(pieces: readonly Value[]): boolean {
  let last = ''
  for (const piece of pieces) {
    if (typeof piece !== 'string' && typeof piece !== 'number') return false
    const text = `${piece}`
    if (isDigit(last) && isDigit(text[0])) return false
    last = text.at(-1) ?? last
  }
  return true
}

/** Runs a step that writes the pieces one after another. */
export const joining = (pieces: readonly Value[], work: () => string): string =>
  joinsIntact(pieces) ? work() : deriving(pieces, work)

/** Whether a walk over the value gives pieces of a secret that are too short to be known again. */
export const fallsApart = (value: Value): boolean =>
  typeof value === 'string' ? holdsSecret(value) : Array.isArray(value) && isShredded(value)

/** Runs a step that only picks and orders items. It is spared the search through them, however many there are. */
export const rearranging = (inputs: readonly Value[], work: () => Value): Value =>
  anySecrets() && inputs.some(fallsApart) ? deriving(inputs, work) : work()

export const inputsOf = (subject: Value, { args, kwargs }: Call): Value[] => [subject, ...args, ...kwargs.values()]

const names = (text: string) => new Set(text.split(/\s+/))

/** These give back a value as it was, or only measure one, or keep their own secrets. */
const REVEAL_NOTHING = names(`default d mandatory ternary extract attr type_debug length count wordcount
  find rfind index rindex vault unvault fileglob`)

/** `map` runs a filter for each item, and `join` and `sum` look at just the attribute that they take. */
const REARRANGE = names(`list first last min max reverse sort dictsort unique groupby batch slice random shuffle
  map select reject selectattr rejectattr join sum items combine dict2items items2dict rekey_on_member
  union intersect difference symmetric_difference flatten zip zip_longest product permutations combinations subelements
  dict dict_kv groupby_as_dict lists_mergeby lists_union lists_intersect lists_difference lists_symmetric_difference
  keep_keys remove_keys replace_keys version_sort instances`)

/** Runs a filter or test. One that is not listed here is taken to respell its input. */
export function applying(name: string, input: Value, call: Call, work: () => Value): Value {
  if (REVEAL_NOTHING.has(name)) return work()
  return (REARRANGE.has(name) ? rearranging : deriving)(inputsOf(input, call), work)
}

/** Runs a method. Those of lists and dictionaries only move items about. */
export function calling(name: string, owner: Value, call: Call, work: () => Value): Value {
  const isContainer = owner instanceof Map || Array.isArray(owner)
  return isContainer || REVEAL_NOTHING.has(name) ? work() : deriving(inputsOf(owner, call), work)
}
