import type { Action } from './wire/shape.ts'

export interface Rate {
  readonly size: number
  readonly perSecond: number
}

/** The ways in which the sandbox can behave like EC2 on a bad day. Times are in seconds. */
export interface Faults {
  /** A new instance is unknown to other calls for this long. */
  readonly lag?: number | undefined
  /** For this long after `lag`, every second call still does not know it. */
  readonly flicker?: number | undefined
  /** As `lag`, for every other kind of resource. */
  readonly resourceLag?: number | undefined
  /** Request buckets, apart for each account and region. */
  readonly throttle?: { readonly [A in Action]?: Rate } | undefined
  /** So many of the next calls are carried out, and their replies lost. */
  readonly drop?: { readonly [A in Action]?: number } | undefined
  /** The caller has no right to these calls. */
  readonly denied?: readonly Action[] | undefined
  /** sshd answers this long before the key is installed. */
  readonly latekey?: number | undefined
  /** Instance types of which there are none to be had. */
  readonly capacity?: readonly string[] | undefined
  /** Instance types that the region's first zone does not offer. */
  readonly unoffered?: readonly string[] | undefined
  /** The most instances that may be pending or running in a region. */
  readonly quota?: number | undefined
  /** Instances of these types go from pending to terminated, with Client.VolumeLimitExceeded. */
  readonly doomed?: readonly string[] | undefined
  /** The public address comes this long after `running`. */
  readonly lateAddress?: number | undefined
  /** An interface outlives its instance, and holds its groups and subnet, for this long. */
  readonly lingeringInterface?: number | undefined
  /** An instance profile is refused for this long after a launch first names it. */
  readonly profileLag?: number | undefined
  /** No page is longer than this, and an empty page comes before each. */
  readonly shortPages?: number | undefined
  /** The token of a terminated instance gives IdempotentInstanceTerminated, and not the dead instance. */
  readonly deadTokenError?: boolean | undefined
}

/** A typical setting of each switch, for choosing faults by name. */
const NAMED_FAULTS = {
  lag: { lag: 2 },
  flicker: { lag: 2, flicker: 2 },
  'resource-lag': { resourceLag: 2 },
  throttle: { throttle: { RunInstances: { size: 5, perSecond: 2 } } },
  drop: { drop: { RunInstances: 1 } },
  latekey: { latekey: 3 },
  capacity: { capacity: ['t3.large'] },
  unoffered: { unoffered: ['m5.large'] },
  quota: { quota: 5 },
  doomed: { doomed: ['t3.xlarge'] },
  'late-address': { lateAddress: 2 },
  'lingering-interface': { lingeringInterface: 5 },
  'profile-lag': { profileLag: 5 },
  'short-pages': { shortPages: 3 },
  'dead-token': { deadTokenError: true },
} as const satisfies Record<string, Faults>

export type Fault = keyof typeof NAMED_FAULTS

export const FAULTS: Readonly<Record<Fault, string>> = {
  lag: 'a new instance is unknown to other calls for 2 s',
  flicker: 'as lag, and for 2 s more every second call still does not know it',
  'resource-lag': 'any other new resource is unknown for 2 s',
  throttle: 'RunInstances has a bucket of 5 that refills at 2 a second',
  drop: 'the first RunInstances is carried out and its reply is lost',
  latekey: 'sshd answers 3 s before the key is installed',
  capacity: 't3.large has no capacity',
  unoffered: "a region's first zone does not offer m5.large",
  quota: 'at most 5 instances may run in a region',
  doomed: 'a t3.xlarge goes from pending to terminated',
  'late-address': 'the public address comes 2 s after running',
  'lingering-interface': 'an interface outlives its instance by 5 s',
  'profile-lag': 'an instance profile is refused for its first 5 s',
  'short-pages': 'pages hold 3 items, and an empty page comes before each',
  'dead-token': "a terminated instance's client token gives an error",
}

export const faultsNamed = (names: readonly Fault[]): Faults =>
  Object.assign({}, ...names.map((name) => NAMED_FAULTS[name]))
