// Tasks that Ansible ran for the stack. What they made carries none of its tags, so `down` can only name them.
import { tagOf } from '../aws/tags.ts'
import { MusterError } from '../core/errors.ts'
import { type Emit, warningEvent } from '../core/events.ts'
import { TAG } from '../core/ownership.ts'
import type { ListedRegion } from './find-stack.ts'
import type { OwnedResource } from './owned.ts'
import { packWords, tagInEc2, unpackWords } from './tagging.ts'

const OTHERS = 'others'

const inTags = (owned: readonly OwnedResource[]) =>
  owned.flatMap(({ resource }) => unpackWords(tagOf(resource, TAG.handedOver)))

/** From the tags and from the state folder, since a stack may have nothing that takes a tag. */
export function handedOverIn(sites: readonly ListedRegion[]): string[] {
  const tasks = new Set(sites.flatMap(({ state, owned }) => [...state.handedOver(), ...inTags(owned)]))
  const last = tasks.delete(OTHERS) ? [OTHERS] : []
  return [...[...tasks].sort(), ...last]
}

/** Puts the list on all that the stack has, as any one resource may be replaced or pruned. A failure only warns. */
export async function recordHandedOver(site: ListedRegion, more: readonly string[], emit: Emit): Promise<void> {
  const tasks = [...new Set([...handedOverIn([site]), ...more])].filter((task) => task !== OTHERS).sort()
  if (tasks.length === 0) return
  site.state.noteHandedOver(tasks)
  const isWhole = packWords(tasks).leftOut.length === 0 && !inTags(site.owned).includes(OTHERS)
  const { value } = packWords(isWhole ? tasks : [OTHERS, ...tasks])
  await tagInEc2(site.session, site.owned, TAG.handedOver, value).catch((error) => {
    if (!(error instanceof MusterError)) throw error
    emit(warningEvent(`"down" on another machine may not name the tasks that Ansible ran: ${error.message}`))
  })
}
