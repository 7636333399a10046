import { matchesOf } from '../computing/matching.ts'
import { MusterError } from '../core/errors.ts'
import { CONTROL_ESCAPES } from './escapes.ts'
import { type Translation, translate } from './regex-syntax.ts'

export interface RegexOptions {
  readonly ignoreCase?: boolean | undefined
  readonly multiline?: boolean | undefined
  readonly dotAll?: boolean | undefined
}

export interface PyMatch {
  /** Offsets as `String.slice` takes them. */
  readonly start: number
  readonly end: number
  /** `undefined` for a group that took no part. */
  group(which?: number | string): string | undefined
  /** Fills in `\1` and `\g<name>`, and reads escapes. */
  expand(template: string): string
}

type Anchoring = 'search' | 'match' | 'fullMatch'

/** A regular expression in Python's syntax, with Python's meaning. */
export class PyRegex {
  readonly #pattern: string
  readonly #flags: string
  readonly #translation: Translation
  readonly #compiled = new Map<string, RegExp>()

  constructor(pattern: string, flags: string) {
    this.#pattern = pattern
    this.#flags = flags
    this.#translation = translate(pattern, flags)
    this.#native('search', '')
  }

  get groupCount(): number {
    return this.#translation.groups.length - 1
  }

  search(text: string): PyMatch | undefined {
    return this.#first('search', text)
  }

  match(text: string): PyMatch | undefined {
    return this.#first('match', text)
  }

  fullMatch(text: string): PyMatch | undefined {
    return this.#first('fullMatch', text)
  }

  matches(text: string, most = Number.POSITIVE_INFINITY): PyMatch[] {
    return matchesOf(this.#native('search', text), text, most).map((found) => this.#wrap(found))
  }

  /** A `count` of 0 replaces every match. */
  sub(template: string, text: string, count = 0): { text: string; count: number } {
    const parts = this.#replacement(template)
    const matches = count < 0 ? [] : this.matches(text, count || undefined)
    let [result, from] = ['', 0]
    for (const match of matches) {
      result += text.slice(from, match.start) + filled(parts, match)
      from = match.end
    }
    return { text: result + text.slice(from), count: matches.length }
  }

  /** Each match; or its one group; or the list of its groups. */
  findAll(text: string): (string | string[])[] {
    const count = this.groupCount
    return this.matches(text).map((match) =>
      count < 2
        ? (match.group(count) ?? '')
        : Array.from({ length: count }, (_, index) => match.group(index + 1) ?? ''),
    )
  }

  #native(anchoring: Anchoring, text: string): RegExp {
    // Unicode classes are slow to compile, and on ASCII text they change nothing.
    const ascii = /^[ -~\t-\r]*$/.test(text) ? 'a' : ''
    let native = this.#compiled.get(anchoring + ascii)
    if (!native) {
      const { source, ignoreCase } = translate(this.#pattern, this.#flags + ascii)
      const flags = `u${ignoreCase ? 'i' : ''}${anchoring === 'search' ? 'g' : 'y'}`
      try {
        native = new RegExp(anchoring === 'fullMatch' ? `(?:${source})$` : source, flags)
      } catch (cause) {
        throw new MusterError(`Bad regular expression "${this.#pattern}"`, { cause })
      }
      this.#compiled.set(anchoring + ascii, native)
    }
    return native
  }

  #first(anchoring: Anchoring, text: string): PyMatch | undefined {
    const [found] = matchesOf(this.#native(anchoring, text), text, 1)
    return found ? this.#wrap(found) : undefined
  }

  #groupNumber(which: number | string): number {
    const number = typeof which === 'number' ? which : this.#translation.names.get(which)
    if (number !== undefined && number <= this.groupCount) return number
    throw new MusterError(`The regular expression "${this.#pattern}" has no group ${which}`)
  }

  #wrap(found: RegExpExecArray): PyMatch {
    const match: PyMatch = {
      start: found.index,
      end: found.index + found[0].length,
      group: (which = 0) =>
        which === 0 ? found[0] : found.groups?.[`g${this.#translation.groups[this.#groupNumber(which)]}`],
      expand: (template) => filled(this.#replacement(template), match),
    }
    return match
  }

  /** Pieces of text and numbers of groups. */
  #replacement(template: string): (string | number)[] {
    const pieces = template.matchAll(/\\(?:g<(\w+)>|(0[0-7]{0,2}|[0-3][0-7]{2})|(\d\d?)|(.?))|[^\\]+/gs)
    return Array.from(pieces, ([whole, name, octal, number, escaped]) => {
      const group = name ?? number
      if (group) return this.#groupNumber(/^\d+$/.test(group) ? Number(group) : group)
      if (octal) return String.fromCharCode(Number.parseInt(octal, 8))
      if (escaped === undefined) return whole
      const control = CONTROL_ESCAPES.get(escaped)
      if (control || /[^a-z]/i.test(escaped)) return control ?? whole
      throw new MusterError(`${whole} means nothing in a replacement`, { hint: 'Write \\\\ for a backslash.' })
    })
  }
}

const filled = (parts: readonly (string | number)[], match: PyMatch): string =>
  parts.map((part) => (typeof part === 'string' ? part : (match.group(part) ?? ''))).join('')

const MOST_CACHED = 2000
const cache = new Map<string, PyRegex>()

export function compileRegex(pattern: string, { ignoreCase, multiline, dotAll }: RegexOptions = {}): PyRegex {
  const flags = `${ignoreCase ? 'i' : ''}${multiline ? 'm' : ''}${dotAll ? 's' : ''}`
  const key = `${flags}/${pattern}`
  const regex = cache.get(key) ?? new PyRegex(pattern, flags)
  if (cache.size >= MOST_CACHED) cache.clear()
  cache.set(key, regex)
  return regex
}

/** Python's `re.escape`. */
export const escapeRegex = (text: string): string => text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&')
