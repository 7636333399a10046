import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import type { Zone } from './records.ts'

const isVisible = ({ world: { clock, faults } }: Account, { createdAt }: Zone) =>
  clock.now() - createdAt >= (faults.resourceLag ?? 0)

export const visibleZones = (account: Account) =>
  [...account.dns.zones.values()].filter((zone) => isVisible(account, zone))

export function zoneOf(account: Account, id = ''): Zone {
  const zone = account.dns.zones.get(id)
  if (zone && isVisible(account, zone)) return zone
  throw new ApiError('NoSuchHostedZone', `No hosted zone found with ID: ${id}`, 404)
}

/** The zone that a call is to change. */
export function idleZoneOf(account: Account, id: string | undefined): Zone {
  const { clock, faults } = account.world
  const zone = zoneOf(account, id)
  if (zone.changedAt !== undefined && clock.now() - zone.changedAt < (faults.dnsBusy ?? 0)) {
    throw new ApiError(
      'PriorRequestNotComplete',
      'The request was rejected because Route 53 was still processing a prior request.',
    )
  }
  return zone
}
