import { randomUUID } from 'node:crypto'
import type { HostedZone } from '@aws-sdk/client-route-53'
import { chunks, firstFew } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import { shortHash } from '../../core/short-hash.ts'
import { vpcs } from '../ec2/vpc.ts'
import { goesBefore, type ResourceKind } from '../resource-kind.ts'
import { ignoring } from '../runtime/errors.ts'
import { stackOf, type Tagged, tagList } from '../tags.ts'
import { bareId, canonicalName } from './names.ts'
import { type Route53, route53Service } from './service.ts'

export interface Zone extends HostedZone, Tagged {
  /** A run was cut off between creating it and tagging it, so only its caller reference says whose it is. */
  readonly lacksTags?: boolean
}

export const ifNoZone = ignoring('NoSuchHostedZone')

export const hostedZones: ResourceKind<Zone> = {
  id: 'route53:hosted-zone',
  label: 'hosted zone',
  topic: 'traffic',
  service: route53Service,
  idPrefix: 'zone',
  ownership: {
    by: 'tags',
    async write(session, targets, { set = new Map(), unset = [] }) {
      const change = (ResourceId: string, tags: object) =>
        session.api(route53Service).call('ChangeTagsForResource', { ResourceType: 'hostedzone', ResourceId, ...tags })
      for (const { id } of targets) {
        for (const AddTags of chunks(tagList(set), 10)) await change(id, { AddTags })
        for (const RemoveTagKeys of chunks(unset, 10)) await change(id, { RemoveTagKeys })
      }
    },
  },
  idOf: ({ Id }) => bareId(Id),
  nameOf: ({ Name }) => Name?.replace(/\.$/, ''),
  status: () => 'ready',

  async listOwned(session, stack) {
    const route53 = session.api(route53Service)
    return withTags(route53, await listZones(route53), stack)
  },

  async refresh(session, zone) {
    const route53 = session.api(route53Service)
    const found = await route53.call('GetHostedZone', { Id: bareId(zone.Id) }).catch(ifNoZone)
    return found?.HostedZone && (await withTags(route53, [found.HostedZone], stackOf(zone)))[0]
  },

  dependsOn: () => [goesBefore(vpcs)],

  async remove(session, { Id }) {
    await session.api(route53Service).call('DeleteHostedZone', { Id: bareId(Id) })
  },

  async blockers(session, { Id, Name }) {
    const sets = await listRecordSets(session.api(route53Service), bareId(Id))
    const added = sets.filter((set) => set.Name !== Name || (set.Type !== 'NS' && set.Type !== 'SOA'))
    const names = added.map((set) => `${set.Type} record ${canonicalName(set.Name ?? '').slice(0, -1)}`)
    return { names: names.length > 0 ? [firstFew(names, 5)] : [], lasting: true }
  },
}

export const listZones = (route53: Route53): Promise<HostedZone[]> =>
  route53.list('ListHostedZones', {}, (page) => page.HostedZones)

export const listRecordSets = (route53: Route53, HostedZoneId: string) =>
  route53.list('ListResourceRecordSets', { HostedZoneId }, (page) => page.ResourceRecordSets)

const referenceStart = (stack: string, region: string) => `muster-${shortHash(JSON.stringify([stack, region]), 24)}-`

/** A zone takes no tags in the call that creates it, so its caller reference names the stack. */
export const callerReference = (stack: string | undefined, region: string): string =>
  `${stack === undefined ? '' : referenceStart(stack, region)}${randomUUID()}`

/** `stack` claims those that it created and did not get to tag. */
export async function withTags(route53: Route53, zones: readonly HostedZone[], stack: string | undefined) {
  const tags = await tagsByZone(route53, zones.map(hostedZones.idOf))
  return zones.map((listed): Zone => {
    const zone = { ...listed, Tags: tags.get(hostedZones.idOf(listed)) ?? [] }
    if (stack === undefined || stackOf(zone) !== undefined) return zone
    if (!zone.CallerReference?.startsWith(referenceStart(stack, route53.region))) return zone
    const owner = tagList(Object.entries({ [TAG.stack]: stack, [TAG.region]: route53.region }))
    return { ...zone, Tags: [...zone.Tags, ...owner], lacksTags: true }
  })
}

async function tagsByZone(route53: Route53, ids: readonly string[]) {
  const ask = (ResourceIds: string[]) =>
    route53.call('ListTagsForResources', { ResourceType: 'hostedzone', ResourceIds }).catch(ifNoZone)
  // One that has just been deleted fails the whole call.
  const replies = chunks(ids, 10).map(async (some) => (await ask(some)) ?? Promise.all(some.map((id) => ask([id]))))
  const sets = (await Promise.all(replies)).flat().flatMap((reply) => reply?.ResourceTagSets ?? [])
  return new Map(sets.map(({ ResourceId, Tags }) => [bareId(ResourceId), Tags]))
}
