import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { newCapitalId } from '../api/ids.ts'
import type { Handlers } from './handlers.ts'
import type { Change, Zone } from './records.ts'

/** Listings show a change at once. It is only its spread to the name servers that is pending. */
export function submitChange({ dns, world: { clock, faults } }: Account, Comment?: string): Change {
  const id = newCapitalId('C')
  const change: Change = { Id: `/change/${id}`, Status: 'PENDING', SubmittedAt: clock.date(), Comment }
  dns.changes.set(id, change)
  clock.after(faults.dnsDelay ?? 0, () => {
    change.Status = 'INSYNC'
  })
  return change
}

export function changeZone(account: Account, zone: Zone, changed: Partial<Zone>, comment: string | undefined) {
  Object.assign(zone, changed, { changedAt: account.world.clock.now() })
  return { ChangeInfo: submitChange(account, comment) }
}

export const changeActions = {
  GetChange({ dns }, { Id = '' }) {
    const ChangeInfo = dns.changes.get(Id)
    if (!ChangeInfo) throw new ApiError('NoSuchChange', `Could not find resource with ID: ${Id}`, 404)
    return { ChangeInfo }
  },
} satisfies Handlers
