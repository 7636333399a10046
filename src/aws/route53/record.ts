// A record takes no tags. A TXT record at `_muster-TYPE.NAME`, written in the same change batch, holds them instead.

import type { Change, ResourceRecordSet, RRType } from '@aws-sdk/client-route-53'
import { shortHash } from '../../core/short-hash.ts'
import { addresses } from '../ec2/address.ts'
import { loadBalancers } from '../elb/load-balancer.ts'
import { goesBefore, type ResourceKind, uses } from '../resource-kind.ts'
import { refusedWith } from '../runtime/errors.ts'
import { stackOf, type Tag, type Tagged, tagList, tagsOf } from '../tags.ts'
import { hostedZones, ifNoZone, listRecordSets, listZones } from './hosted-zone.ts'
import { bareId, canonicalName, escapedName } from './names.ts'
import { type Route53, route53Service } from './service.ts'

export interface RecordKey {
  readonly zoneId: string
  readonly name: string
  readonly type: RRType
  /** A hash of the identifier that tells it from others of its name and type. */
  readonly variant: string | undefined
}

export interface DnsRecord extends RecordKey, Tagged {
  /** None if something else has deleted it, and left its marker. */
  readonly set: ResourceRecordSet | undefined
  readonly marker: ResourceRecordSet | undefined
  readonly placeholder?: string
}

const MARKER_NAME = /^_muster-([a-z]+)(?:-(\w+))?\.(.+)$/
const MARKER_TTL = 300

export const dnsRecords: ResourceKind<DnsRecord> = {
  id: 'route53:record',
  label: 'DNS record',
  topic: 'traffic',
  service: route53Service,
  idPrefix: 'record',
  ownership: {
    by: 'marker',
    async write(session, targets, { set = new Map(), unset = [] }) {
      for (const { resource } of targets) {
        const tags = [...new Map([...tagsOf(resource), ...set])].filter(([key]) => !unset.includes(key))
        const change: Change = { Action: 'UPSERT', ResourceRecordSet: markerFor(resource, tagList(tags)) }
        await changeRecords(session.api(route53Service), resource.zoneId, [change])
      }
    },
  },
  idOf: ({ zoneId, name, type, variant, placeholder }) =>
    placeholder ?? [zoneId, name.slice(0, -1), type, variant ?? []].flat().join('/'),
  nameOf: ({ name, type, set }) => [name.slice(0, -1), type, set?.SetIdentifier ?? []].flat().join(' '),
  status: () => 'ready',

  async listOwned(session) {
    const route53 = session.api(route53Service)
    const lists = (await listZones(route53)).map(async ({ Id }) =>
      markedAmong(bareId(Id), (await listRecordSets(route53, bareId(Id)).catch(ifNoZone)) ?? []),
    )
    return (await Promise.all(lists)).flat()
  },

  refresh: (session, record) => findRecord(session.api(route53Service), record).catch(ifNoZone),

  // A name must not point at an address that somebody else may be given.
  dependsOn: () => [
    uses(hostedZones, ({ zoneId }) => [zoneId]),
    goesBefore(addresses),
    uses(loadBalancers, (record) => [aliasOf(record)]),
  ],

  async remove(session, record) {
    const route53 = session.api(route53Service)
    // Route 53 deletes a record only if it is given exactly as it stands.
    const current = await findRecord(route53, record)
    if (!current || stackOf(current) !== stackOf(record)) return
    await deleteRecord(route53, current)
  },
}

/** The name that it is an alias of, as a load balancer gives its own. */
export const aliasOf = ({ set }: DnsRecord): string | undefined =>
  set?.AliasTarget?.DNSName?.toLowerCase().replace(/^dualstack\.|\.$/g, '')

export const keyOf = (zoneId: string, { Name = '', Type = 'A', SetIdentifier }: ResourceRecordSet): RecordKey => ({
  zoneId,
  name: canonicalName(Name),
  type: Type,
  variant: SetIdentifier === undefined ? undefined : shortHash(SetIdentifier, 10),
})

const markerName = ({ name, type, variant }: RecordKey) =>
  `_muster-${type.toLowerCase()}${variant ? `-${variant}` : ''}.${name}`

export const markerFor = (key: RecordKey, tags: readonly Tag[]): ResourceRecordSet => ({
  Name: escapedName(markerName(key)),
  Type: 'TXT',
  TTL: MARKER_TTL,
  ResourceRecords: tags.map(({ Key, Value }) => ({ Value: `"${Key}=${Value}"` })),
})

function tagsIn(marker: ResourceRecordSet | undefined): Tag[] {
  return (marker?.ResourceRecords ?? []).flatMap(({ Value: text = '' }) => {
    const [, Key, Value] = /^"(muster:[^=]+)=(.*)"$/.exec(text) ?? []
    return Key === undefined ? [] : { Key, Value }
  })
}

function markedAmong(zoneId: string, sets: readonly ResourceRecordSet[]): DnsRecord[] {
  const byMarkerName = new Map(sets.map((set) => [markerName(keyOf(zoneId, set)), set]))
  return sets.flatMap((marker) => {
    const [whole, type, variant, name] =
      (marker.Type === 'TXT' && MARKER_NAME.exec(canonicalName(marker.Name ?? ''))) || []
    if (!whole || !type || !name) return []
    const key = { zoneId, name, type: type.toUpperCase() as RRType, variant }
    return { ...key, set: byMarkerName.get(whole), marker, Tags: tagsIn(marker) }
  })
}

export async function setsAt(route53: Route53, HostedZoneId: string, name: string, type: RRType) {
  const isMeant = ({ Name = '', Type }: ResourceRecordSet) => canonicalName(Name) === name && Type === type
  // Where a name with an odd character sorts depends on how it is stored.
  if (escapedName(name) !== name) return (await listRecordSets(route53, HostedZoneId)).filter(isMeant)
  const sets: ResourceRecordSet[] = []
  for (let StartRecordIdentifier: string | undefined; ; ) {
    const from = { HostedZoneId, StartRecordName: name, StartRecordType: type, StartRecordIdentifier }
    const page = await route53.call('ListResourceRecordSets', from)
    sets.push(...(page.ResourceRecordSets ?? []).filter(isMeant))
    StartRecordIdentifier = page.NextRecordIdentifier
    if (!StartRecordIdentifier || !isMeant({ Name: page.NextRecordName, Type: page.NextRecordType })) return sets
  }
}

export async function findRecord(route53: Route53, key: RecordKey): Promise<DnsRecord | undefined> {
  const { zoneId, name, type, variant } = key
  const [sets, [marker]] = await Promise.all([
    setsAt(route53, zoneId, name, type),
    setsAt(route53, zoneId, markerName(key), 'TXT'),
  ])
  const set = sets.find((each) => keyOf(zoneId, each).variant === variant)
  return set || marker ? { zoneId, name, type, variant, set, marker, Tags: tagsIn(marker) } : undefined
}

/** Makes all of the changes or none, and gives the id by which to wait for them. */
export async function changeRecords(route53: Route53, HostedZoneId: string, Changes: Change[]) {
  return (await route53.call('ChangeResourceRecordSets', { HostedZoneId, ChangeBatch: { Changes } })).ChangeInfo?.Id
}

/** With its marker, which would otherwise claim the next record of that name. */
export async function deleteRecord(route53: Route53, record: DnsRecord): Promise<string | undefined> {
  const changes = [record.set, record.marker].flatMap((ResourceRecordSet): Change[] =>
    ResourceRecordSet ? [{ Action: 'DELETE', ResourceRecordSet }] : [],
  )
  return changeRecords(route53, record.zoneId, changes).catch(async (error) => {
    // An attempt whose reply was lost may have deleted it.
    if (!refusedWith(error, 'InvalidChangeBatch') || (await findRecord(route53, record))) throw error
    return undefined
  })
}
