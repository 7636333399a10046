import type { Dict, Value } from '../../core/value.ts'
import { parseJson } from '../../python/json.ts'
import { parseLiteral } from '../../python/literal.ts'

/** A dictionary written as text: JSON, a Python literal, or `a=1, b=2`. */
export function parseDictText(text: string): Dict | undefined {
  if (text.trimStart().startsWith('{')) {
    const parsed = parseData(text)
    return parsed instanceof Map ? parsed : undefined
  }
  const pairs = (text.match(/(?:[^\s,'"]|'[^']*'|"[^"]*")+/g) ?? []).map((pair) => /^([^=]+)=(.*)$/s.exec(pair))
  if (pairs.length === 0 || pairs.includes(null)) return undefined
  return new Map(pairs.map((pair) => [unquote(pair?.[1] ?? ''), unquote(pair?.[2] ?? '')]))
}

const unquote = (text: string) => text.replace(/'([^']*)'|"([^"]*)"/g, '$1$2')

/** Data written as a Python literal or as JSON. */
export function parseData(text: string): Value | undefined {
  try {
    return parseLiteral(text.trim()) ?? parseJson(text)
  } catch {
    return undefined
  }
}
