import { ApiError, refuseUnsupported } from '../api/api-error.ts'
import { newCapitalId } from '../api/ids.ts'
import { submitChange } from './changes.ts'
import { checkLength, invalidInput } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { idleZoneOf, visibleZones, zoneOf } from './lookups.ts'
import { nameProblem, reversedName, storedName } from './names.ts'
import { addedRecordSets, type RecordSet, type Zone } from './records.ts'
import { checkVpcFree } from './zone-vpcs.ts'

const LONGEST_PAGE = 100
const LONGEST_COMMENT = 256

const view = (zone: Zone) => ({
  ...zone,
  Id: `/hostedzone/${zone.id}`,
  Config: { Comment: zone.comment || undefined, PrivateZone: zone.isPrivate },
  ResourceRecordSetCount: zone.recordSets.length,
})

const delegationOf = ({ isPrivate, nameServers }: Zone) => (isPrivate ? undefined : { NameServers: nameServers })

function firstRecordSets(Name: string, nameServers: readonly string[]): RecordSet[] {
  const authority = `${nameServers[0]}. hostmaster.sandbox.invalid. 1 7200 900 1209600 86400`
  return [
    { Name, Type: 'NS', TTL: 172800, ResourceRecords: nameServers.map((server) => ({ Value: `${server}.` })) },
    { Name, Type: 'SOA', TTL: 900, ResourceRecords: [{ Value: authority }] },
  ]
}

function readZoneName(written: string): string {
  const problem = nameProblem(written)
  if (problem) throw new ApiError('InvalidDomainName', problem)
  const name = storedName(written)
  if (name.startsWith('\\052.'))
    throw new ApiError('InvalidDomainName', `A zone's name cannot start with *: ${written}`)
  return name
}

export const zoneActions = {
  CreateHostedZone(account, { Name: written = '', CallerReference = '', VPC, HostedZoneConfig = {}, ...unsupported }) {
    const { dns, world } = account
    const { Comment, PrivateZone, ...unsupportedConfig } = HostedZoneConfig
    refuseUnsupported('InvalidInput', { ...unsupported, ...unsupportedConfig })
    checkLength('CallerReference', CallerReference, 1, 128)
    checkLength('Comment', Comment, 0, LONGEST_COMMENT)
    const Name = readZoneName(written)
    if (dns.callerReferences.has(CallerReference)) {
      const message = `A hosted zone has already been created with the caller reference ${CallerReference}`
      throw new ApiError('HostedZoneAlreadyExists', message, 409)
    }
    if (PrivateZone && !VPC) throw invalidInput('A private hosted zone needs a VPC')
    if (VPC) checkVpcFree(account, VPC, Name)

    // Under .invalid, so that no query can reach a real server.
    const nameServers = [1, 2, 3, 4].map((n) => `ns-${dns.callerReferences.size * 4 + n}.sandbox.invalid`)
    const zone: Zone = {
      id: newCapitalId('Z'),
      Name,
      CallerReference,
      isPrivate: VPC !== undefined,
      nameServers,
      createdAt: world.clock.now(),
      changedAt: undefined,
      comment: Comment,
      vpcs: VPC ? [VPC] : [],
      tags: new Map(),
      recordSets: firstRecordSets(Name, nameServers),
    }
    dns.zones.set(zone.id, zone)
    dns.callerReferences.add(CallerReference)
    const Location = `/2013-04-01/hostedzone/${zone.id}`
    return {
      HostedZone: view(zone),
      ChangeInfo: submitChange(account),
      DelegationSet: delegationOf(zone),
      VPC,
      Location,
    }
  },

  GetHostedZone(account, { Id }) {
    const zone = zoneOf(account, Id)
    return { HostedZone: view(zone), DelegationSet: delegationOf(zone), VPCs: zone.isPrivate ? zone.vpcs : undefined }
  },

  GetHostedZoneCount: (account) => ({ HostedZoneCount: visibleZones(account).length }),

  ListHostedZones(account, { Marker, MaxItems, HostedZoneType, ...unsupported }) {
    refuseUnsupported('InvalidInput', unsupported)
    if (HostedZoneType && HostedZoneType !== 'PrivateHostedZone')
      throw invalidInput(`Invalid zone type '${HostedZoneType}'`)
    const { items, next, ...paging } = page(account, MaxItems, {
      items: visibleZones(account).filter(({ isPrivate }) => isPrivate || !HostedZoneType),
      position: ({ id }) => [id],
      from: [Marker ?? ''],
      longestPage: LONGEST_PAGE,
    })
    return { HostedZones: items.map(view), Marker, NextMarker: next?.id, ...paging }
  },

  ListHostedZonesByName(account, { DNSName, HostedZoneId, MaxItems }) {
    if (HostedZoneId && !DNSName) throw invalidInput('hostedzoneid needs dnsname')
    const { items, next, ...paging } = page(account, MaxItems, {
      items: visibleZones(account),
      position: ({ Name, id }) => [reversedName(Name), id],
      from: DNSName ? [reversedName(DNSName), HostedZoneId ?? ''] : [],
      longestPage: LONGEST_PAGE,
    })
    const following = { NextDNSName: next?.Name, NextHostedZoneId: next?.id }
    return { HostedZones: items.map(view), DNSName, HostedZoneId, ...following, ...paging }
  },

  UpdateHostedZoneComment(account, { Id, Comment }) {
    checkLength('Comment', Comment, 0, LONGEST_COMMENT)
    const zone = zoneOf(account, Id)
    zone.comment = Comment
    return { HostedZone: view(zone) }
  },

  DeleteHostedZone(account, { Id }) {
    const zone = idleZoneOf(account, Id)
    if (addedRecordSets(zone).length) {
      throw new ApiError(
        'HostedZoneNotEmpty',
        `The hosted zone ${zone.id} has record sets other than its own NS and SOA`,
      )
    }
    account.dns.zones.delete(zone.id)
    return { ChangeInfo: submitChange(account) }
  },
} satisfies Handlers
