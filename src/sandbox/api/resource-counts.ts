import { addedRecordSets } from '../route53/records.ts'
import type { Account } from './accounts.ts'

export type ResourceCounts = ReturnType<typeof resourceCounts>

/** Across all accounts and regions. */
export function resourceCounts(accounts: readonly Account[]) {
  const regions = accounts.flatMap(({ regions }) => [...regions.values()])
  const zones = accounts.flatMap(({ dns }) => [...dns.zones.values()])
  return {
    natGateways: regions.flatMap(({ natGateways }) => natGateways.all()).filter(({ State }) => State !== 'deleted')
      .length,
    roles: accounts.reduce((sum, { iam }) => sum + iam.roles.size, 0),
    instanceProfiles: accounts.reduce((sum, { iam }) => sum + iam.profiles.size, 0),
    hostedZones: zones.length,
    recordSets: zones.flatMap(addedRecordSets).length,
  }
}
