// `name in paths`, in a loop, would run each template of `paths` for each item. So in large data, a template's result
// is remembered with all that it rests on, and serves again wherever that is still the same.

import type { Raw, RawDict, Template, Value } from '../../core/value.ts'
import { secretsFiled } from '../../secrets/secrets.ts'
import type { Library } from './routine.ts'
import type { Scope } from './scope.ts'

type Reads = Map<string, Raw | undefined>

/** A template, or a list or dictionary that holds some. */
type Authored = Template | Raw[] | RawDict

interface Basis {
  readonly reads: Reads
  readonly library: Library
  readonly isOldPlaybook: boolean | undefined
  /** What is made of a new secret has to be made again, to be masked. */
  readonly secrets: number
  /** The last reading for which it was found to hold. */
  heldIn: Reading
}

/** Tells apart the reads of large data. Within one, the variables stay as they are. */
export type Reading = number

let readings = 0
export const newReading = (): Reading => ++readings

const results = new WeakMap<Authored, { readonly value: Value; readonly basis: Basis }>()
let lastBasis: Basis | undefined
let recording: { readonly reads: Reads; isSteady: boolean } | undefined

export function noteRead(name: string, raw: Raw | undefined): void {
  recording?.reads.set(name, raw)
}

function noteReads(reads: Reads): void {
  if (recording) for (const [name, raw] of reads) noteRead(name, raw)
}

/** The running template depends on more than the variables that it reads, or does more than give a result. */
export function noteUnsteady(): void {
  if (recording) recording.isSteady = false
}

/** Filters and tests whose result follows from their arguments alone. */
const STEADY = new Set(
  `default d mandatory ternary bool int float string list length count abs round min max sum first last join unique sort
  reverse flatten lower upper capitalize title trim replace split format indent truncate quote regex_replace regex_search
  regex_findall regex_escape basename dirname splitext path_join urlencode b64encode b64decode hash md5 sha1 checksum
  to_json from_json to_yaml from_yaml combine dict2items items2dict union intersect difference map select reject selectattr
  rejectattr defined undefined none mapping number match search version in eq ne equalto`.split(/\s+/),
)

export function noteApplied(name: string): void {
  if (recording && !STEADY.has(name)) noteUnsteady()
}

const isAlike = (basis: Basis, { surroundings }: Scope) =>
  basis.library === surroundings.library &&
  basis.isOldPlaybook === surroundings.isOldPlaybook?.() &&
  basis.secrets === secretsFiled()

/** It asks the scope for just what the templates would. */
function holds(basis: Basis, scope: Scope, reading: Reading): boolean {
  if (basis.heldIn === reading) return basis.secrets === secretsFiled()
  if (scope.surroundings.tookForZero || !isAlike(basis, scope)) return false
  for (const [name, raw] of basis.reads) if (scope.get(name) !== raw) return false
  basis.heldIn = reading
  return true
}

/** Neighbours mostly read the same variables. They then share a basis, which is checked once for all of them. */
function basisOf(reads: Reads, scope: Scope, heldIn: Reading): Basis {
  const readsTheSame = (known: Reads) =>
    known.size === reads.size && [...reads].every(([name, raw]) => known.has(name) && known.get(name) === raw)
  if (lastBasis && readsTheSame(lastBasis.reads) && isAlike(lastBasis, scope)) return lastBasis
  const { library, isOldPlaybook } = scope.surroundings
  lastBasis = { reads, library, isOldPlaybook: isOldPlaybook?.(), secrets: secretsFiled(), heldIn }
  return lastBasis
}

/** The remembered result, if it still holds. */
export function recall(authored: Authored, scope: Scope, reading: Reading): Value | undefined {
  const known = results.get(authored)
  if (!known || !holds(known.basis, scope, reading)) return undefined
  noteReads(known.basis.reads)
  return known.value
}

/** Runs `work`, which works the data out, and remembers its result unless it proves unsteady. */
export function remember(authored: Authored, scope: Scope, reading: Reading, work: () => Value): Value {
  const [outer, own] = [recording, { reads: new Map(), isSteady: true }]
  recording = own
  try {
    const value = work()
    if (own.isSteady) results.set(authored, { value, basis: basisOf(own.reads, scope, reading) })
    return value
  } finally {
    recording = outer
    noteReads(own.reads)
    if (!own.isSteady) noteUnsteady()
  }
}
