import { MusterError } from '../core/errors.ts'
import { type Dict, Float, type Value } from '../core/value.ts'
import { decodeEscapes } from './escapes.ts'
import { integer } from './objects.ts'

const DEEPEST = 200
const STRING =
  /([uUrRbB]?)(?:'''((?:\\.|[^\\])*?)'''|"""((?:\\.|[^\\])*?)"""|'((?:\\.|[^\\'\n])*)'|"((?:\\.|[^\\"\n])*)")/sy
const FLOAT = /(?:\d(?:_?\d)*\.(?:\d(?:_?\d)*)?|\.\d(?:_?\d)*)(?:e[-+]?\d+)?|\d(?:_?\d)*e[-+]?\d+/iy
const INTEGER = /0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|[1-9](?:_?\d)*|0+/iy
const BLANK = /(?:\s|#.*)*/y

/** Python's `ast.literal_eval`, with tuples as lists; `undefined` if the text is not a literal. */
export function parseLiteral(text: string, { sumsOfLists = false } = {}): Value | undefined {
  let at = 0

  function fail(): never {
    throw new MusterError('Not a Python literal')
  }

  function read(pattern: RegExp): RegExpExecArray | null {
    BLANK.lastIndex = at
    BLANK.test(text)
    at = pattern.lastIndex = BLANK.lastIndex
    const found = pattern.exec(text)
    if (found) at = pattern.lastIndex
    return found
  }

  /** Says whether there was a comma, which is what makes a tuple. */
  function members(close: RegExp, member: () => void): boolean {
    let comma = false
    while (!read(close)) {
      member()
      if (!read(/,/y)) return read(close) ? comma : fail()
      comma = true
    }
    return comma
  }

  function group(close: RegExp, depth: number): Value {
    const items: Value[] = []
    const comma = members(close, () => items.push(value(depth)))
    return comma || items[0] === undefined ? items : items[0]
  }

  function strings(): string | undefined {
    let joined: string | undefined
    for (let found = read(STRING); found; found = read(STRING)) {
      const body = found.slice(2).join('')
      joined = (joined ?? '') + (found[1]?.toLowerCase() === 'r' ? body : decodeEscapes(body))
    }
    return joined
  }

  function number(): Value {
    const negative = read(/[-+]/y)?.[0] === '-'
    const float = read(FLOAT)?.[0].replaceAll('_', '')
    if (float) return new Float(negative ? -Number(float) : Number(float))
    const whole = BigInt((read(INTEGER) ?? fail())[0].replaceAll('_', ''))
    return integer(negative ? -whole : whole)
  }

  function value(depth: number): Value {
    if (depth > DEEPEST) fail()
    if (read(/\(/y)) return group(/\)/y, depth + 1)
    if (read(/\[/y)) {
      const list: Value[] = []
      members(/]/y, () => list.push(value(depth + 1)))
      while (sumsOfLists && read(/\+\s*\[/y)) members(/]/y, () => list.push(value(depth + 1)))
      return list
    }
    if (read(/\{/y)) {
      const dict: Dict = new Map()
      members(/\}/y, () => {
        const key = value(depth + 1)
        if (key instanceof Map || Array.isArray(key) || !read(/:/y)) fail()
        dict.set(key, value(depth + 1))
      })
      return dict
    }
    const word = read(/True|False|None/y)?.[0]
    if (word) return word === 'None' ? null : word === 'True'
    return strings() ?? number()
  }

  try {
    return read(/$/y) ? undefined : group(/$/y, 0)
  } catch (error) {
    if (error instanceof MusterError) return undefined
    throw error
  }
}
