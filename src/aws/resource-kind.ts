// One declaration for each kind of resource that a stack can own. Plans, orphans and teardown all follow from it.
import type { Topic } from '../core/stack-events.ts'
import type { Service } from './runtime/service.ts'
import type { AwsSession } from './runtime/session.ts'
import type { Tagged, Tags } from './tags.ts'

/** `Live` is a resource as AWS describes it, with `Tags` that say whose it is, wherever those are kept. */
export interface ResourceKind<Live extends Tagged = Tagged> {
  /** As in `iam:role`. Stacks record it, so it never changes. */
  readonly id: string
  /** In the user's words. */
  readonly label: string
  /** The heading that a long plan lists it under. */
  readonly topic: Topic
  readonly service: Service
  /** How its ids start, as in `vpc-0abc`. A plan's placeholders start so too. */
  readonly idPrefix: string
  readonly ownership: TagWriter<Live> | ByParent<Live>
  /** No two resources of an account have the same, whatever their kinds. */
  idOf(live: Live): string
  /** The name that AWS knows it by, if it has one. */
  nameOf?(live: Live): string | undefined
  status(live: Live): 'pending' | 'ready' | 'deleting' | 'gone'
  /** At least those of the stack, or of every stack. The caller compares the tags. */
  listOwned(session: AwsSession, stack: string | undefined, onlyGenerated?: boolean): Promise<Live[]>
  /** Whether it is where a stack file puts its own. A stack that has no others is searched only there, which is quicker. */
  isGenerated?(live: Live): boolean
  /** The same resource as it is now. */
  refresh(session: AwsSession, live: Live): Promise<Live | undefined>

  /** It is removed before these, and while it stays it may hold them. */
  dependsOn(): readonly Dependency<Live>[]
  /** Besides its id, the keys by which a dependency finds it: a key pair's name, or a route table's subnets. */
  knownAs?(live: Live): Keys
  /** Every one in the region, for a kind that can hold a stack's resource whoever owns it. */
  listEveryones?(session: AwsSession): Promise<Live[]>
  /** Why what these use has to stay, if there are better words than "it is used by". */
  explainUse?(users: readonly Live[]): string
  /** Giving one of these its place takes that place from another, as with a subnet's route table. */
  readonly displacesOthers?: boolean
  /** The ids of what goes with it, and so is not listed beside it. */
  parts?(live: Live): Keys
  /** The ids of what it was made for. It is no orphan while a task names one of those. */
  madeFor?(live: Live): Keys
  /** Why it outlives its stack, if it does. */
  keptBecause?(live: Live): string | undefined

  /** Frees those that are to go from each other. */
  unlink?(session: AwsSession, doomed: readonly Live[]): Promise<void>
  /** Detaches and deletes it. It may be called again after a failure. */
  remove(session: AwsSession, live: Live): Promise<void>
  /** For a kind that lingers after `remove`: how long that may take. */
  readonly removalSeconds?: number
  /** What stands in the way of a removal that is refused. */
  blockers?(session: AwsSession, live: Live): Promise<Blockers>
}

export const isStanding = <Live extends Tagged>(kind: ResourceKind<Live>, live: Live): boolean =>
  kind.status(live) === 'pending' || kind.status(live) === 'ready'

export type Keys = readonly (string | undefined)[]

/** Its owner stands in its own tags, or in a marker beside it that is read as tags. */
export interface TagWriter<Live extends Tagged = Tagged> {
  readonly by: 'tags' | 'marker'
  write(session: AwsSession, targets: readonly { id: string; resource: Live }[], change: TagChange): Promise<void>
}

export interface TagChange {
  readonly set?: Tags
  readonly unset?: readonly string[]
}

/** It has the tags of the resource that it is part of, and goes with that. */
interface ByParent<Live> {
  readonly by: 'parent'
  parentOf(live: Live): string
}

export interface Dependency<Live> {
  readonly kind: ResourceKind
  /** None if only the order of removal matters. */
  keysOf?(live: Live): Keys
  /** The stack may take it away from under a user of its own, as with an instance's address. */
  readonly optional?: boolean
}

/** It needs those of the kind that have one of these keys, so they stay for as long as it does. */
export const uses = <Live>(kind: ResourceKind, keysOf: (live: Live) => Keys): Dependency<Live> => ({ kind, keysOf })

export const goesBefore = <Live>(kind: ResourceKind): Dependency<Live> => ({ kind })

export interface Blockers {
  readonly names: readonly string[]
  /** Waiting will not help. A network interface, on the other hand, often goes soon after its instance. */
  readonly lasting: boolean
}
