// A stack records the later kinds that it has made, on all that it has in EC2 and in its state folder.
import { tagOf } from '../aws/tags.ts'
import { TAG } from '../core/ownership.ts'
import type { OwnedResource } from './owned.ts'
import type { StackRegion } from './regions.ts'
import { tagInEc2 } from './tagging.ts'

export const kindsRecordedOn = (owned: readonly OwnedResource[]): string[] =>
  owned.flatMap(({ resource }) => tagOf(resource, TAG.kinds)?.split(' ') ?? []).filter(Boolean)

export const kindsTag = (usedKinds: ReadonlySet<string>): string => [...usedKinds].sort().join(' ')

/** On all of them, as any one resource may be replaced or pruned. */
export async function recordKinds({ session, state, usedKinds }: StackRegion, owned: readonly OwnedResource[]) {
  if (usedKinds.size === 0) return
  await tagInEc2(session, owned, TAG.kinds, kindsTag(usedKinds))
  // Last, since a later run that finds it here takes the tags to be written.
  state.noteUsedKinds(usedKinds)
}
