import type { Change } from '@aws-sdk/client-route-53'
import { type RecordChange, recordSetsAfter } from './change-batch.ts'
import { changeZone } from './changes.ts'
import { checkLength, invalidInput } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { idleZoneOf, zoneOf } from './lookups.ts'
import { reversedName } from './names.ts'
import { readRecordSet } from './record-set-form.ts'
import { isRecordType } from './record-values.ts'

function readChange({ Action: action, ResourceRecordSet: written }: Change): RecordChange {
  if (!written || (action !== 'CREATE' && action !== 'DELETE' && action !== 'UPSERT')) {
    throw invalidInput(`A change is a CREATE, DELETE or UPSERT of a record set, not '${action}'`)
  }
  return { action, set: readRecordSet(action, written) }
}

export const recordSetActions = {
  ChangeResourceRecordSets(account, { HostedZoneId, ChangeBatch }) {
    const { Changes = [], Comment } = ChangeBatch ?? {}
    if (Changes.length === 0) throw invalidInput('A batch needs at least one change')
    checkLength('Comment', Comment, 0, 256)
    const changes = Changes.map(readChange)
    const zone = idleZoneOf(account, HostedZoneId)
    return changeZone(account, zone, { recordSets: recordSetsAfter(zone, changes) }, Comment)
  },

  ListResourceRecordSets(account, request) {
    const { StartRecordName: name, StartRecordType: type, StartRecordIdentifier: identifier } = request
    if (type && !name) throw invalidInput('StartRecordType needs StartRecordName')
    if (identifier && !type) throw invalidInput('StartRecordIdentifier needs StartRecordName and StartRecordType')
    if (type && !isRecordType(type)) throw invalidInput(`'${type}' is not a record type`)
    const { items, next, ...paging } = page(account, request.MaxItems, {
      items: zoneOf(account, request.HostedZoneId).recordSets,
      position: ({ Name, Type, SetIdentifier = '' }) => [reversedName(Name), Type, SetIdentifier],
      from: name ? [reversedName(name), type ?? '', identifier ?? ''] : [],
      longestPage: 300,
    })
    const following = {
      NextRecordName: next?.Name,
      NextRecordType: next?.Type,
      NextRecordIdentifier: next?.SetIdentifier,
    }
    return { ResourceRecordSets: items, ...following, ...paging }
  },
} satisfies Handlers
