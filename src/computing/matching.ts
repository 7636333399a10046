// A regular expression cannot call `heed`. One that is sure to be quick just runs. Any other gets a moment here,
// under a watchdog, and then goes to a thread that can be ended.
import { type Context, createContext, Script } from 'node:vm'
import { computeElsewhere } from './elsewhere.ts'
import { firstMatches } from './first-matches.ts'
import { heed, SLOW_MS } from './heed.ts'
import { longestQuickText } from './regex-cost.ts'

const quickUpTo = new WeakMap<RegExp, number>()
let watchdog: { readonly script: Script; readonly context: Context } | undefined
/** Within `matchingMany`: first to learn whether a watchdog is needed, then under one. */
let many: 'unwatched' | 'watched' | undefined
const NEEDS_WATCHDOG = Symbol()

function isQuick(regex: RegExp, text: string): boolean {
  const longest = quickUpTo.get(regex)
  if (longest !== undefined) return text.length <= longest
  quickUpTo.set(regex, longestQuickText(regex))
  return isQuick(regex, text)
}

/** Gives nothing if `work` is slow. It is then cut off wherever it stands, and its `finally` blocks do not run. */
function briefly<Result>(work: () => Result): { result: Result } | undefined {
  watchdog ??= { script: new Script('work()'), context: createContext() }
  const { script, context } = watchdog
  context.work = work
  try {
    return { result: script.runInContext(context, { timeout: SLOW_MS, displayErrors: false }) }
  } catch (error) {
    // The error may belong to the other context, where it is no instance of this one's Error.
    if (Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined
    throw error
  } finally {
    context.work = undefined
  }
}

/** `firstMatches` for a pattern that a user wrote: signals and time limits are heard while it runs. */
export function matchesOf(regex: RegExp, text: string, most: number): RegExpExecArray[] {
  if (many === 'watched') return firstMatches(regex, text, most)
  heed()
  if (isQuick(regex, text)) return firstMatches(regex, text, most)
  if (many === 'unwatched') throw NEEDS_WATCHDOG
  return briefly(() => firstMatches(regex, text, most))?.result ?? computeElsewhere('firstMatches', regex, text, most)
}

/** Lets the matches of all a file's lines share one watchdog. `work` may run again, so it must do nothing but match. */
export function matchingMany<Result>(work: () => Result): Result {
  let watched: { result: Result } | undefined
  try {
    many = 'unwatched'
    return work()
  } catch (error) {
    if (error !== NEEDS_WATCHDOG) throw error
    many = 'watched'
    watched = briefly(work)
  } finally {
    many = undefined
  }
  return watched ? watched.result : work()
}

/** Few enough to end within a watchdog's moment. Past that, each line would need a watchdog of its own. */
const LINES_AT_ONCE = 1000

/** The indexes of the lines that pass a test which matches patterns, in a file of any length. */
export function indexesMatching(lines: readonly string[], test: (line: string) => unknown): number[] {
  const indexes: number[] = []
  for (let start = 0; start < lines.length; start += LINES_AT_ONCE) {
    heed()
    const passed = matchingMany(() => lines.slice(start, start + LINES_AT_ONCE).map(test))
    for (const [offset, passes] of passed.entries()) if (passes) indexes.push(start + offset)
  }
  return indexes
}
