import type { Action as ElbAction } from '../elb/handlers.ts'
import type { Action as IamAction } from '../iam/handlers.ts'
import type { Action as Route53Action } from '../route53/handlers.ts'
import type { Action as SecretsAction } from '../secrets/services.ts'
import type { Action as Ec2Action } from './wire/shape.ts'

/** Only DescribeTags is a call of two services. */
export type Action = Ec2Action | IamAction | Route53Action | ElbAction | SecretsAction

export interface Rate {
  readonly size: number
  readonly perSecond: number
}

/** The ways in which the sandbox can behave like AWS on a bad day. Times are in seconds. */
export interface Faults {
  /** A new instance is unknown to other calls for this long. */
  readonly lag?: number | undefined
  /** For this long after `lag`, every second call still does not know it. */
  readonly flicker?: number | undefined
  /** As `lag`, for every other kind of resource. */
  readonly resourceLag?: number | undefined
  /** For this long after `resourceLag`, two listings in three still miss it, starting with the second. */
  readonly resourceFlicker?: number | undefined
  /** A new IPv6 block is `associating` for this long, and a VPC's has no range until then. */
  readonly ipv6Delay?: number | undefined
  /** A volume that was modified refuses another change for this long. */
  readonly volumeBusy?: number | undefined
  /** Regions start without a default VPC. */
  readonly noDefaultVpc?: boolean | undefined
  /** The caller's session has run out. */
  readonly expired?: boolean | undefined
  /** The caller may not give an instance or a profile a role. */
  readonly noPassRole?: boolean | undefined
  /** Request buckets, apart for each account and, in EC2, for each region. */
  readonly throttle?: { readonly [A in Action]?: Rate } | undefined
  /** So many of the next calls are carried out, and their replies lost. */
  readonly drop?: { readonly [A in Action]?: number } | undefined
  /** So many of the next calls get HTTP 500, and are not carried out. */
  readonly serverErrors?: { readonly [A in Action]?: number } | undefined
  /** The caller has no right to these calls. */
  readonly denied?: readonly Action[] | undefined
  /** sshd answers this long before the key is installed. */
  readonly latekey?: number | undefined
  /** Instance types of which there are none to be had. */
  readonly capacity?: readonly string[] | undefined
  /** So many of a region's zones, from the first, have no capacity. */
  readonly fullZones?: number | undefined
  /** The most instances that may be pending or running in one zone. */
  readonly zoneRoom?: number | undefined
  /** There is no spot capacity. */
  readonly noSpot?: boolean | undefined
  /** What every type costs as spot. By default none has a price. */
  readonly spotPrice?: number | undefined
  /** A launch is denied unless it gives its instances this tag, as some IAM policies have it. */
  readonly requiredTag?: string | undefined
  /** A terminated instance is listed for this long, and not for an hour. Its token still lasts a day. */
  readonly deadListed?: number | undefined
  /** Instance types that the region's first zone does not offer. */
  readonly unoffered?: readonly string[] | undefined
  /** The most instances that may be pending or running in a region. */
  readonly quota?: number | undefined
  /** Instances of these types go from pending to terminated, or back to stopped, with Client.VolumeLimitExceeded. */
  readonly doomed?: readonly string[] | undefined
  /** The public address comes this long after `running`. */
  readonly lateAddress?: number | undefined
  /** An interface outlives its instance, and holds its groups and subnet, for this long. */
  readonly lingeringInterface?: number | undefined
  /** EC2 refuses an instance profile for this long after IAM made it or gave it a role, or else after its first use. */
  readonly profileLag?: number | undefined
  /** No page is longer than this, and in EC2 and IAM an empty page comes before each. */
  readonly shortPages?: number | undefined
  /** The token of a terminated instance gives IdempotentInstanceTerminated, and not the dead instance. */
  readonly deadTokenError?: boolean | undefined
  /** A NAT gateway is pending for this long, and deleting for as long. */
  readonly natDelay?: number | undefined
  /** A load balancer is provisioning for this long. */
  readonly balancerDelay?: number | undefined
  /** A new target is `initial` for this long. */
  readonly healthDelay?: number | undefined
  /** A deregistered target drains for this long, whatever its group's own delay. */
  readonly drainDelay?: number | undefined
  /** Instances of these types fail a load balancer's health check. */
  readonly unhealthy?: readonly string[] | undefined
  /** IAM's reads and listings miss a new role or instance profile for this long. Its writes do not. */
  readonly iamLag?: number | undefined
  /** A change in Route 53 is PENDING for this long. */
  readonly dnsDelay?: number | undefined
  /** For this long after a change to its records or VPCs, a zone answers another with PriorRequestNotComplete. */
  readonly dnsBusy?: number | undefined
  /** One request bucket for all of an account's calls to Route 53. */
  readonly dnsThrottle?: Rate | undefined
}

/** A typical setting of each switch, for choosing faults by name. */
const NAMED_FAULTS = {
  lag: { lag: 2 },
  flicker: { lag: 2, flicker: 2 },
  'resource-lag': { resourceLag: 2 },
  'resource-flicker': { resourceFlicker: 2 },
  'slow-ipv6': { ipv6Delay: 2 },
  'volume-busy': { volumeBusy: 60 },
  'no-default-vpc': { noDefaultVpc: true },
  'no-pass-role': { noPassRole: true },
  throttle: { throttle: { RunInstances: { size: 5, perSecond: 2 } } },
  drop: { drop: { RunInstances: 1 } },
  latekey: { latekey: 3 },
  capacity: { capacity: ['t3.large'] },
  zone: { fullZones: 1 },
  scarce: { zoneRoom: 2 },
  nospot: { noSpot: true },
  'name-required': { requiredTag: 'Name' },
  'spent-tokens': { deadListed: 1 },
  unoffered: { unoffered: ['m5.large'] },
  quota: { quota: 5 },
  doomed: { doomed: ['t3.xlarge'] },
  'late-address': { lateAddress: 2 },
  'lingering-interface': { lingeringInterface: 5 },
  'profile-lag': { profileLag: 5 },
  'short-pages': { shortPages: 3 },
  'dead-token': { deadTokenError: true },
  'slow-nat': { natDelay: 10 },
  'slow-balancer': { balancerDelay: 10, healthDelay: 5, drainDelay: 5 },
  unhealthy: { unhealthy: ['t3.medium'] },
  'iam-lag': { iamLag: 3 },
  'slow-dns': { dnsDelay: 10 },
  'dns-busy': { dnsBusy: 2 },
  'dns-throttle': { dnsThrottle: { size: 5, perSecond: 5 } },
} as const satisfies Record<string, Faults>

export type Fault = keyof typeof NAMED_FAULTS

export const FAULTS: Readonly<Record<Fault, string>> = {
  lag: 'a new instance is unknown to other calls for 2 s',
  flicker: 'as lag, and for 2 s more every second call still does not know it',
  'resource-lag': 'any other new resource is unknown for 2 s',
  'resource-flicker': 'for 2 s, a new resource that one listing shows is missing from the next two',
  'slow-ipv6': 'an IPv6 block takes 2 s to be associated',
  'volume-busy': 'a volume that was modified refuses another change for 60 s',
  'no-default-vpc': 'no region has a default VPC',
  'no-pass-role': 'the caller lacks iam:PassRole',
  throttle: 'RunInstances has a bucket of 5 that refills at 2 a second',
  drop: 'the first RunInstances is carried out and its reply is lost',
  latekey: 'sshd answers 3 s before the key is installed',
  capacity: 't3.large has no capacity',
  zone: "a region's first zone has no capacity",
  scarce: 'each zone has room for 2 instances',
  nospot: 'there is no spot capacity',
  'name-required': 'a launch without a Name tag is denied',
  'spent-tokens': 'a terminated instance is listed for only 1 s, and its client token stays spent',
  unoffered: "a region's first zone does not offer m5.large",
  quota: 'at most 5 instances may run in a region',
  doomed: 'a t3.xlarge goes from pending to terminated',
  'late-address': 'the public address comes 2 s after running',
  'lingering-interface': 'an interface outlives its instance by 5 s',
  'profile-lag': 'an instance profile is refused for its first 5 s',
  'short-pages': 'pages hold 3 items, and an empty page comes before each',
  'dead-token': "a terminated instance's client token gives an error",
  'slow-nat': 'a NAT gateway takes 10 s to become available, and 10 s to be deleted',
  'slow-balancer': 'a load balancer takes 10 s to be active, and a target 5 s to be healthy or to drain',
  unhealthy: "a t3.medium fails its load balancer's health check",
  'iam-lag': "IAM's reads miss a new role or instance profile for 3 s",
  'slow-dns': 'a change in Route 53 is pending for 10 s',
  'dns-busy': 'a hosted zone refuses a change for 2 s after the last',
  'dns-throttle': 'Route 53 takes 5 calls a second',
}

export const faultsNamed = (names: readonly Fault[]): Faults =>
  Object.assign({}, ...names.map((name) => NAMED_FAULTS[name]))
