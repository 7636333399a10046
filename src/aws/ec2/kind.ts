import type { Filter, ResourceType, Tag, TagSpecification } from '@aws-sdk/client-ec2'
import { chunks } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import type { Topic } from '../../core/stack-events.ts'
import type { ResourceKind, TagWriter } from '../resource-kind.ts'
import { ignoring } from '../runtime/errors.ts'
import { stackOf, type Tagged, tagList } from '../tags.ts'
import { exactly, matchesFilter } from './filters.ts'
import { forgetMade, listWithMade, rememberTags } from './just-made.ts'
import { type Ec2, ec2Service } from './service.ts'

/** A kind that EC2 lists by filters, and tags in the call that creates it. */
export interface Ec2Kind<T extends Tagged> extends ResourceKind<T> {
  readonly idFilter: string
  list(ec2: Ec2, filters: Filter[]): Promise<T[]>
  tagSpecifications(Tags: Tag[]): TagSpecification[] | undefined
}

type Derived = 'id' | 'service' | 'ownership' | 'listOwned' | 'refresh' | 'tagSpecifications'

interface Declaration<T extends Tagged> extends Omit<Ec2Kind<T>, Derived | 'topic' | 'status' | 'remove'> {
  readonly type: ResourceType
  /** `network` by default. */
  readonly topic?: Topic
  /** Without it, whatever is listed is ready. */
  status?: Ec2Kind<T>['status']
  remove(ec2: Ec2, live: T): Promise<unknown>
}

export function ec2Kind<T extends Tagged>({ type, remove, ...declared }: Declaration<T>): Ec2Kind<T> {
  const kind: Ec2Kind<T> = {
    topic: 'network',
    status: () => 'ready',
    ...declared,
    id: `ec2:${type}`,
    list: (ec2, filters) => listWithMade(ec2, kind, filters, () => declared.list(ec2, filters)),
    service: ec2Service,
    ownership: ec2Tags,
    listOwned: (session, stack) =>
      kind.list(session.api(ec2Service), exactly(stack ? { [`tag:${TAG.stack}`]: stack } : { 'tag-key': TAG.stack })),
    refresh: (session, live) => findById(session.api(ec2Service), kind, kind.idOf(live)),
    async remove(session, live) {
      forgetMade(session, kind.idOf(live))
      await remove(session.api(ec2Service), live)
    },
    tagSpecifications: (Tags) => (Tags.length > 0 ? [{ ResourceType: type, Tags }] : undefined),
  }
  return kind
}

/** One call serves resources of any kinds. */
export const ec2Tags: TagWriter = {
  by: 'tags',
  async write(session, targets, { set = new Map(), unset = [] }) {
    const ec2 = session.api(ec2Service)
    async function write(Resources: string[]) {
      if (set.size > 0) await ec2.call('CreateTags', { Resources, Tags: tagList(set) })
      if (unset.length > 0) await ec2.call('DeleteTags', { Resources, Tags: unset.map((Key) => ({ Key })) })
      for (const id of Resources) rememberTags(session, id, { set, unset })
      return true
    }
    const all = targets.map(({ id }) => id)
    if (all.length === 1) return void (await write(all))
    for (const ids of chunks(all, 500)) {
      // One that has just gone, such as a terminated instance's disk, fails the whole call.
      const done = await write(ids).catch(ignoring('.NotFound'))
      for (const id of done ? [] : ids) await write([id]).catch(ignoring('.NotFound'))
    }
  },
}

export async function findById<T extends Tagged>(ec2: Ec2, kind: Ec2Kind<T>, id: string): Promise<T | undefined> {
  return (await kind.list(ec2, exactly({ [kind.idFilter]: id }))).find((resource) => kind.idOf(resource) === id)
}

/** The tag is compared again here, so that nothing rests on how a filter is matched. */
export async function listInStack<T extends Tagged>(ec2: Ec2, kind: Ec2Kind<T>, stack: string): Promise<T[]> {
  return (await kind.listOwned(ec2, stack)).filter((resource) => stackOf(resource) === stack)
}

/** For a listing that has no filter by id, which is then applied here. */
export async function withIdFilter<T>(
  filters: readonly Filter[],
  name: string,
  idOf: (each: T) => string | undefined,
  list: (others: Filter[]) => Promise<T[]>,
): Promise<T[]> {
  const listed = await list(filters.filter(({ Name }) => Name !== name))
  return listed.filter((each) => filters.every((filter) => filter.Name !== name || matchesFilter(filter, idOf(each))))
}
