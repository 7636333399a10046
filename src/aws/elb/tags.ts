import { chunks } from '../../core/lists.ts'
import type { TagWriter } from '../resource-kind.ts'
import type { Tagged } from '../tags.ts'
import { tagList } from '../tags.ts'
import type { Elb } from './service.ts'
import { elbService, ifGone } from './service.ts'

const MOST_IN_ONE_CALL = 20

export const elbTags = <T extends Tagged>(arnOf: (resource: T) => string): TagWriter<T> => ({
  by: 'tags',
  async write(session, targets, { set = new Map(), unset = [] }) {
    const elb = session.api(elbService)
    for (const { resource } of targets) {
      const ResourceArns = [arnOf(resource)]
      if (set.size > 0) await elb.call('AddTags', { ResourceArns, Tags: tagList(set) })
      if (unset.length > 0) await elb.call('RemoveTags', { ResourceArns, TagKeys: [...unset] })
    }
  },
})

/** Listings leave tags out. One that has gone meanwhile is dropped. */
export async function withElbTags<T>(
  elb: Elb,
  listed: readonly T[],
  arnOf: (each: T) => string,
): Promise<(T & Tagged)[]> {
  async function read(some: readonly T[]): Promise<(T & Tagged)[]> {
    const reply = await elb.call('DescribeTags', { ResourceArns: some.map(arnOf) }).catch(ifGone)
    if (!reply) return some.length === 1 ? [] : (await Promise.all(some.map((each) => read([each])))).flat()
    const byArn = new Map(reply.TagDescriptions?.map(({ ResourceArn, Tags }) => [ResourceArn, Tags]))
    return some.map((each) => ({ ...each, Tags: byArn.get(arnOf(each)) ?? [] }))
  }
  return (await Promise.all(chunks(listed, MOST_IN_ONE_CALL).map(read))).flat()
}
