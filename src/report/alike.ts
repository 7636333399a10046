// Whether two failures say the same, but for the name, id or address of who had them.
import type { RunEvent } from '../core/events.ts'
import type { Value } from '../core/value.ts'
import { toText } from '../python/text.ts'

export type Finished = Extract<RunEvent, { type: 'item-finished' | 'task-finished' }>

export interface Wording {
  readonly words: readonly string[]
  /** What the host or the instance is called. */
  readonly names: readonly string[]
}

/** What a result says of its cause. The rest, such as times and the loop's item, differs from host to host. */
const TELLING_KEYS = ['msg', 'rc', 'stdout', 'stderr', 'assertion', 'content']

const INCIDENTAL = new RegExp(
  [
    /\b(i|vol|eni|sir)-[\da-z]{8,17}\b/,
    /\b(ec2|ip)(-\d{1,3}){4}\b/,
    /\b\d{1,3}(\.\d{1,3}){3}\b/,
    /\b([\da-f]{1,4}:){7}[\da-f]{1,4}\b|\b([\da-f]{1,4}:){1,6}(:[\da-f]{1,4}){1,6}\b/,
    // A request's id, and how long muster waited.
    /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /(?<=\b(after|in|within) )[\d.]+ ?(ms|s|seconds)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
)
const PORT = /(?<=\S:|\bport )\d{1,5}\b/g
/** How muster's own messages name an instance. */
const INSTANCE_NAME = /(?<=^cannot launch ).+?(?= \()|(?<!\S)\S+(?= \(i-)/g

function namesIn(item: Value | undefined): string[] {
  if (item instanceof Map) return ['name', 'key'].flatMap((key) => namesIn(item.get(key)))
  if (Array.isArray(item)) return item.flatMap(namesIn)
  return item === undefined || item === null ? [] : [toText(item)]
}

function wording(event: Finished, parts: readonly (string | undefined)[]): Wording {
  const text = parts.join('\n')
  // Only in a launch is an item an instance. Two packages that are missing are two errors.
  const item = event.type === 'item-finished' && /(^|\.)ec2/.test(event.task.module) ? event.label : undefined
  const names = [event.host, event.delegate ?? '', ...namesIn(item), ...(text.match(INSTANCE_NAME) ?? [])]
  const general = (event.outcome === 'unreachable' ? text.replace(PORT, '*') : text).replace(INCIDENTAL, '*')
  return { words: general.split(/\s+/), names: names.flatMap((name) => name.match(/\S+/g) ?? []) }
}

export const explanationWording = (event: Finished): Wording =>
  wording(event, [event.problem?.message, event.problem?.hint])

export function failureWording(event: Finished): Wording {
  const { result, problem, outcome } = event
  const keys = result.has('msg') || result.has('rc') ? TELLING_KEYS : [...result.keys()]
  const said = keys.map((key) => toText(result.get(key) ?? ''))
  return wording(event, [...said, problem?.hint, outcome, 'excuse' in event ? event.excuse : undefined])
}

/** The word with a name blanked, in each way that it can be: `web-1` is in `shop-1-web-1` once, and `1` twice. */
function blanked(word: string, names: readonly string[]): string[] {
  const ways = [names.reduce((rest, name) => rest.replaceAll(name, '*'), word)]
  for (const name of names) {
    for (const at of [word.indexOf(name), word.lastIndexOf(name)]) {
      if (at >= 0) ways.push(`${word.slice(0, at)}*${word.slice(at + name.length)}`)
    }
  }
  return ways
}

function areAlike(one: Wording, other: Wording): boolean {
  const fits = (word: string, index: number) => {
    const theirs = other.words[index] ?? ''
    return word === theirs || blanked(word, one.names).some((way) => blanked(theirs, other.names).includes(way))
  }
  return one.words.length === other.words.length && one.words.every(fits)
}

/** A thousand hosts that each fail in their own way must not cost a million comparisons. */
const MOST_COMPARED = 32

/** Gives the note of an earlier failure that is alike, or else keeps this one's. */
export function failureKinds<Note>() {
  const byTask = new Map<string, { wording: Wording; note: Note }[]>()
  return ({ task }: Finished, wording: Wording, note: Note): Note | undefined => {
    // Not by id: under `serial` and the free strategy, a task starts many times.
    const key = JSON.stringify([task.at, task.name])
    const kinds = byTask.get(key) ?? []
    const known = kinds.find((kind) => areAlike(kind.wording, wording))
    byTask.set(key, [known ?? { wording, note }, ...kinds.filter((other) => other !== known)].slice(0, MOST_COMPARED))
    return known?.note
  }
}
