import { heedNowAndThen } from '../../computing/heed.ts'
import { MusterError } from '../../core/errors.ts'
import type { Dict, Value } from '../../core/value.ts'
import { nextDict, nextList } from '../../core/versions.ts'
import { sourceOf } from '../../core/views.ts'
import { PyObject } from '../../python/objects.ts'
import { toText } from '../../python/text.ts'
import { checkLimit } from '../limits.ts'
import { blankAsText } from '../old-forms/values.ts'
import { DictWithChanges, ListWithAdditions } from './additions.ts'
import { Bytes } from './bytes.ts'
import { Range } from './range.ts'
import { Callable } from './routine.ts'
import { joining } from './secrecy.ts'
import { isFinished, isStored } from './stored.ts'
import { Blank } from './undefined.ts'

class Omit extends PyObject {
  readonly typeName = '_OmitType'

  override toJSON(): string {
    throw new MusterError('omit cannot be written as JSON or YAML', {
      hint: 'Store the value in a variable with set_fact first.',
    })
  }

  toString(): string {
    return '<<Omit>>'
  }
}

/** Stands for "leave this parameter, key or item out". */
export const OMIT: PyObject = new Omit()

/** Stored data with additions, as its next version. Only the additions are looked at. */
function nextVersion(value: Value): Value | undefined {
  const list = sourceOf(value)
  if (list instanceof ListWithAdditions) {
    const [before, after] = [finish(list.before) as Value[], finish(list.after) as Value[]]
    return isFinished(before) && isFinished(after) ? nextList(before, list.stored, after) : undefined
  }
  // `omit` takes a key out, which no version does.
  if (!(value instanceof DictWithChanges) || [...value.changes.values()].includes(OMIT)) return undefined
  const changes = finish(value.changes) as Dict
  return isFinished(changes) ? nextDict(value.stored, changes) : undefined
}

type Shortcut = (finishAnew: () => Value) => Value

const shortcuts = new WeakMap<object, Shortcut>()

/** Lets lazy data be finished by what is known of it from earlier reads. */
export function finishThrough(lazy: Value[] | Dict, shortcut: Shortcut): void {
  shortcuts.set(lazy, shortcut)
}

/** Works out all that is lazy, drops `omit`, and turns tuples into lists. */
function settle(value: Value, settleObject: (object: PyObject) => Value): Value {
  heedNowAndThen()
  if (typeof value !== 'object' || value === null || isStored(value)) return value
  if (settleObject !== asData) return settleAnew(value, settleObject)
  const anew = () => settleAnew(value, asData)
  return nextVersion(value) ?? shortcuts.get(value)?.(anew) ?? anew()
}

function settleAnew(value: Value, settleObject: (object: PyObject) => Value): Value {
  if (value instanceof Map) {
    const dict: Dict = new Map()
    for (const [key, item] of value) if (item !== OMIT) dict.set(key, settle(item, settleObject))
    return dict
  }
  if (Array.isArray(value)) return value.filter((item) => item !== OMIT).map((item) => settle(item, settleObject))
  return value instanceof PyObject && value !== OMIT && !value.storable ? settleObject(value) : value
}

function asData(object: PyObject): Value {
  if (object instanceof Blank) return blankAsText(object)
  if (object instanceof Bytes) return object.toString()
  // Reading an undefined value's type raises its own error.
  const message = `a ${object.typeName} is not data, and cannot be the result of a template`
  if (object instanceof Range) throw new MusterError(message, { hint: 'Add "| list".' })
  if (object instanceof Callable) throw object.notCalled()
  throw new MusterError(message, { hint: 'Read one of its attributes, or add "| string".' })
}

/** The data that a template's result stands for. */
export const finish = (value: Value): Value => settle(value, asData)

/** What a template's pieces of output add up to. One piece keeps its type, and None is no piece at all. */
export function joinOutput(output: readonly Value[]): Value {
  const pieces = output.filter((piece) => piece !== null)
  return pieces.length <= 1 ? (pieces[0] ?? null) : joining(pieces, () => joinPieces(pieces))
}

function joinPieces(pieces: readonly Value[]): string {
  let text = ''
  for (const piece of pieces) {
    text += outputText(piece)
    checkLimit('characters of generated text', text.length)
  }
  return text
}

export function outputText(piece: Value): string {
  return piece === OMIT || piece === null ? '' : toText(settle(piece, (object) => object))
}
