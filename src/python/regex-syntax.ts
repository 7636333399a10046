import { MusterError } from '../core/errors.ts'
import { CONTROL_ESCAPES } from './escapes.ts'

/** A Python pattern in JavaScript's syntax. */
export interface Translation {
  readonly source: string
  readonly ignoreCase: boolean
  /** Python's group N is named `g${groups[N]}` in the source: atomic groups use some names up. */
  readonly groups: readonly number[]
  readonly names: ReadonlyMap<string, number>
}

const ASCII_SETS: Readonly<Record<string, string>> = { d: '0-9', w: 'A-Za-z0-9_', s: ' \\t-\\r' }
const UNICODE_SETS: Readonly<Record<string, string>> = { d: '\\p{Nd}', w: '\\p{L}\\p{N}_', s: '\\s\\x1c-\\x1f\\x85' }

const literal = (character: string): string =>
  /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`

function otherCase(character: string): string {
  const other = character === character.toLowerCase() ? character.toUpperCase() : character.toLowerCase()
  return other.length === character.length ? other : character
}

/** `initialFlags` holds Python's letters: a, i, m, s and x. */
export function translate(pattern: string, initialFlags: string): Translation {
  let at = 0
  let captures = 0
  let flags = initialFlags
  const groups = [0]
  const names = new Map<string, number>()
  // Node 20 cannot ignore case in only a part of a pattern, so such a pattern spells out both cases.
  const spellsCases = /\(\?[a-z-]*i[a-z-]*:/.test(pattern)
  const bothCases = () => spellsCases && flags.includes('i')
  const set = (letter: string) => (flags.includes('a') ? ASCII_SETS : UNICODE_SETS)[letter.toLowerCase()]

  function fail(reason: string): never {
    throw new MusterError(`Bad regular expression "${pattern}": ${reason} at position ${at}`)
  }

  function read(expected: RegExp): RegExpExecArray | null {
    expected.lastIndex = at
    const found = expected.exec(pattern)
    if (found) at = expected.lastIndex
    return found
  }

  function character(): string {
    if (!read(/\\/y)) return read(/./suy)?.[0] ?? fail('it ends too soon')
    const hex = read(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y)?.[0]
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16))
    const octal = read(/[0-7]{1,3}/y)?.[0]
    if (octal) return String.fromCodePoint(Number.parseInt(octal, 8))
    const escaped = read(/./suy)?.[0] ?? fail('a backslash ends it')
    return CONTROL_ESCAPES.get(escaped) ?? (/[a-z\d]/i.test(escaped) ? fail(`\\${escaped} means nothing`) : escaped)
  }

  function characterClass(): string {
    const negated = read(/\^/y)
    const complements: string[] = []
    let members = ''
    do {
      if (at >= pattern.length) fail('a "[" is never closed')
      const shorthand = read(/\\([dwsDWS])/y)?.[1]
      if (shorthand) {
        if (read(/-(?!])/y)) fail(`a range cannot start at \\${shorthand}`)
        if (shorthand >= 'a') members += set(shorthand)
        else complements.push(`[^${set(shorthand)}]`)
        continue
      }
      const first = character()
      const last = read(/-(?!])/y) ? character() : first
      if ((last.codePointAt(0) ?? 0) < (first.codePointAt(0) ?? 0)) fail(`the range ${first}-${last} runs backwards`)
      members += `${literal(first)}-${literal(last)}`
      const [low, high] = [otherCase(first), otherCase(last)]
      if (bothCases() && low !== first && high !== last && low <= high) members += `${literal(low)}-${literal(high)}`
    } while (!read(/]/y))
    if (complements.length === 0) return `[${negated ? '^' : ''}${members}]`
    const any = [`[${members}]`, ...complements].join('|')
    return negated ? `(?:(?!${any})[^])` : `(?:${any})`
  }

  const reference = (number: number | undefined) => `(?:\\k<g${groups[number ?? -1] ?? fail('no such group')}>)`

  function atomic(body: string): string {
    const name = `g${++captures}`
    return `(?:(?=(?<${name}>${body}))\\k<${name}>)`
  }

  function enclosed(): string {
    const body = alternatives()
    return read(/\)/y) ? body : fail('a "(" is never closed')
  }

  function group(): string {
    const repeated = read(/\?P=(\w+)\)/y)?.[1]
    if (repeated) return reference(names.get(repeated))
    const look = read(/\?(?:[=!]|<[=!])/y)?.[0]
    if (look) return `(?:(${look}${enclosed()}))`
    if (read(/\?>/y)) return atomic(enclosed())
    const scoped = read(/\?([aimsux]*)(?:-([imsx]+))?:/y)
    if (scoped) {
      const outer = flags
      flags = [...flags, ...(scoped[1] ?? '')].filter((flag) => !scoped[2]?.includes(flag)).join('')
      const body = enclosed()
      flags = outer
      return `(?:${body})`
    }
    const name = read(/\?P<([\p{L}_][\p{L}\d_]*)>/uy)?.[1]
    if (name && names.has(name)) fail(`two groups are named ${name}`)
    if (name) names.set(name, groups.length)
    else if (read(/\?\(/y)) fail('conditional groups are not supported')
    else if (read(/\?[aimsux]+\)/y)) fail('flags must come first')
    else if (read(/\?/y)) fail('unknown kind of group (a named one is written "(?P<name>...)")')
    groups.push(++captures)
    return `(?<g${captures}>${enclosed()})`
  }

  function anchor(): string | undefined {
    const found = read(/[$^]|\\[AZbB]/y)?.[0]
    if (!found) return undefined
    if (found === '^') return flags.includes('m') ? '(?<![^\\n])' : '^'
    if (found === '$') return flags.includes('m') ? '(?![^\\n])' : '(?=\\n?$)'
    if (found === '\\A' || found === '\\Z') return found === '\\A' ? '^' : '$'
    if (flags.includes('a')) return found
    const word = `[${set('w')}]`
    return `(?${found === '\\b' ? '=' : '!'}(?<=${word})(?!${word})|(?<!${word})(?=${word}))`
  }

  function atom(): string {
    if (read(/\(/y)) return group()
    if (read(/\[/y)) return characterClass()
    if (read(/\./y)) return flags.includes('s') ? '[^]' : '[^\\n]'
    const shorthand = read(/\\([dwsDWS])/y)?.[1]
    if (shorthand) return `[${shorthand >= 'a' ? '' : '^'}${set(shorthand)}]`
    const number = read(/\\(?![0-7]{3})([1-9]\d?)/y)?.[1]
    if (number) return reference(Number(number))
    const one = character()
    return bothCases() ? `[${literal(one)}${literal(otherCase(one))}]` : literal(one)
  }

  function quantifier(): RegExpExecArray | null {
    while (read(/\(\?#[^)]*\)/y) || (flags.includes('x') && read(/[ \t-\r]+|#[^\n]*/y)));
    return read(/([*+?]|\{\d+\}|\{\d*,\d*\})([?+]?)/y)
  }

  function piece(): string {
    const body = atom()
    const [, count, mode] = quantifier() ?? []
    if (!count) return body
    const repeated = body + count.replace('{,', '{0,')
    return mode === '+' ? atomic(repeated) : repeated + mode
  }

  function alternatives(): string {
    let source = ''
    for (;;) {
      if (quantifier()) fail('nothing to repeat')
      if (at >= pattern.length || pattern[at] === ')') return source
      source += read(/\|/y)?.[0] ?? anchor() ?? piece()
    }
  }

  for (let found = read(/\(\?([aimsux]+)\)/y); found; found = read(/\(\?([aimsux]+)\)/y)) flags += found[1]
  const source = alternatives()
  if (at < pattern.length) fail('a ")" closes nothing')
  return { source, ignoreCase: flags.includes('i') && !spellsCases, groups, names }
}
