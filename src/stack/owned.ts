import type { Instance } from '@aws-sdk/client-ec2'
import { instances, isProtected } from '../aws/ec2/instance.ts'
import type { ResourceKind } from '../aws/resource-kind.ts'
import { type Tagged, tagOf } from '../aws/tags.ts'
import { TAG } from '../core/ownership.ts'
import type { ResourceRow } from '../core/stack-events.ts'

/** A resource whose tags say that it is a stack's. */
export interface OwnedResource<T extends Tagged = Tagged> {
  readonly kind: ResourceKind<T>
  readonly resource: T
  readonly id: string
  readonly region: string
}

export const asOwned = <T extends Tagged>(kind: ResourceKind<T>, resource: T, region: string): OwnedResource<T> => ({
  kind,
  resource,
  id: kind.idOf(resource),
  region,
})

export const isA = <T extends Tagged>(kind: ResourceKind<T>, each: OwnedResource): each is OwnedResource<T> =>
  each.kind === kind

export const ofKind = <T extends Tagged>(kind: ResourceKind<T>, owned: readonly OwnedResource[]): OwnedResource<T>[] =>
  owned.filter((each) => isA(kind, each))

export const instancesIn = (owned: readonly OwnedResource[]): Instance[] =>
  ofKind(instances, owned).map(({ resource }) => resource)

export const parentOf = ({ kind: { ownership }, resource }: OwnedResource): string | undefined =>
  ownership.by === 'parent' ? ownership.parentOf(resource) : undefined

/** Leaves out what comes and goes with another of these, such as an instance's disks. */
export function withoutParts(owned: readonly OwnedResource[]): OwnedResource[] {
  const ids = new Set<string | undefined>(owned.map(({ id }) => id))
  const parts = new Set(owned.flatMap(({ kind, resource }) => kind.parts?.(resource) ?? []))
  return owned.filter((each) => !parts.has(each.id) && !ids.has(parentOf(each)))
}

export const whyKept = ({ kind, resource }: OwnedResource): string | undefined => kind.keptBecause?.(resource)

export const isGuarded = (each: OwnedResource): boolean => isA(instances, each) && isProtected(each.resource)

export const PROTECTED = 'it is protected, and goes only with --force'

export function rowOf({ kind, resource, id, region }: OwnedResource): ResourceRow {
  const name = kind.nameOf?.(resource) ?? tagOf(resource, 'Name') ?? tagOf(resource, TAG.slot) ?? id
  return { kind: kind.label, name, id, region }
}
