// Which hosted zone a task means.
import type { VPC } from '@aws-sdk/client-route-53'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { hostedZones, ifNoZone, listZones, withTags, type Zone } from '../../../aws/route53/hosted-zone.ts'
import { bareId, canonicalName } from '../../../aws/route53/names.ts'
import { type Route53, route53Service } from '../../../aws/route53/service.ts'
import type { Aws } from '../aws-module.ts'
import { planned, plannedToBuildOn } from '../named.ts'

export interface ZoneDetails extends Zone {
  readonly VPCs?: VPC[] | undefined
  readonly NameServers?: string[] | undefined
  readonly DelegationSetId?: string | undefined
}

export const route53Of = ({ session }: Aws): Route53 => session.api(route53Service)

/** Without its tags. */
export async function zoneWithId(aws: Aws, id: string): Promise<ZoneDetails | undefined> {
  if (isPlaceholder(id)) return plannedToBuildOn(aws, hostedZones).find(({ Id }) => Id === id)
  const found = await route53Of(aws)
    .call('GetHostedZone', { Id: bareId(id) })
    .catch(ifNoZone)
  const { NameServers, Id: DelegationSetId } = found?.DelegationSet ?? {}
  return found?.HostedZone && { ...found.HostedZone, VPCs: found.VPCs, NameServers, DelegationSetId }
}

/** Without their tags. Given VPCs, only the private zones that serve one of those. */
export async function zonesNamed(aws: Aws, name: string, isPrivate: boolean, vpcIds: readonly string[] = []) {
  const listed = await route53Of(aws).shared('hosted zones', listZones)
  const named: ZoneDetails[] = [...listed, ...planned(aws, hostedZones)].filter(
    ({ Id, Name = '', Config }) =>
      canonicalName(Name) === name && (Config?.PrivateZone ?? false) === isPrivate && !aws.stack?.hasEnded(bareId(Id)),
  )
  if (vpcIds.length === 0) return named
  const detailed = await Promise.all(named.map(({ Id = '' }) => zoneWithId(aws, Id)))
  return detailed.flatMap((zone) => (zone?.VPCs?.some(({ VPCId = '' }) => vpcIds.includes(VPCId)) ? zone : []))
}

export async function tagged(aws: Aws, zones: readonly ZoneDetails[]): Promise<ZoneDetails[]> {
  const real = zones.filter(({ Id }) => !isPlaceholder(Id))
  return [...(await withTags(route53Of(aws), real, aws.stack?.stack)), ...zones.filter((zone) => !real.includes(zone))]
}
