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
    loadBalancers: regions.reduce((sum, { elb }) => sum + elb.balancers.size, 0),
    targetGroups: regions.reduce((sum, { elb }) => sum + elb.groups.size, 0),
    roles: accounts.reduce((sum, { iam }) => sum + iam.roles.size, 0),
    instanceProfiles: accounts.reduce((sum, { iam }) => sum + iam.profiles.size, 0),
    hostedZones: zones.length,
    recordSets: zones.flatMap(addedRecordSets).length,
  }
}
