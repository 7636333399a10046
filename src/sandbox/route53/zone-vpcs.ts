import type { VPC } from '@aws-sdk/client-route-53'
import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { changeZone } from './changes.ts'
import { invalidInput } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { idleZoneOf } from './lookups.ts'

const isSame = (a: VPC, b: VPC) => a.VPCId === b.VPCId && a.VPCRegion === b.VPCRegion

/** Fails unless the VPC exists, and has no zone of this name yet. */
export function checkVpcFree({ regions, dns }: Account, vpc: VPC, zoneName: string): void {
  const { VPCId, VPCRegion } = vpc
  if (!VPCId || !VPCRegion) throw invalidInput('A VPC needs both VPCId and VPCRegion')
  if (
    !regions
      .get(VPCRegion)
      ?.vpcs.visible()
      .some(({ id }) => id === VPCId)
  ) {
    throw new ApiError('InvalidVPCId', `The VPC ${VPCId} does not exist in the region ${VPCRegion}`)
  }
  const rival = [...dns.zones.values()].find(
    ({ Name, vpcs }) => Name === zoneName && vpcs.some((each) => isSame(each, vpc)),
  )
  if (rival) {
    throw new ApiError(
      'ConflictingDomainExists',
      `The VPC ${VPCId} in region ${VPCRegion} has already been associated with the hosted zone ${rival.id} with the same domain name.`,
    )
  }
}

export const zoneVpcActions = {
  AssociateVPCWithHostedZone(account, { HostedZoneId, VPC = {}, Comment }) {
    const zone = idleZoneOf(account, HostedZoneId)
    if (!zone.isPrivate) throw new ApiError('PublicZoneVPCAssociation', `The public zone ${zone.id} cannot have a VPC`)
    checkVpcFree(account, VPC, zone.Name)
    return changeZone(account, zone, { vpcs: [...zone.vpcs, VPC] }, Comment)
  },

  DisassociateVPCFromHostedZone(account, { HostedZoneId, VPC = {}, Comment }) {
    const zone = idleZoneOf(account, HostedZoneId)
    const vpcs = zone.vpcs.filter((each) => !isSame(each, VPC))
    if (vpcs.length === zone.vpcs.length) {
      throw new ApiError('VPCAssociationNotFound', `The VPC ${VPC.VPCId} is not associated with ${zone.id}`, 404)
    }
    if (vpcs.length === 0)
      throw new ApiError('LastVPCAssociation', `Cannot remove the last VPC of the private zone ${zone.id}`)
    return changeZone(account, zone, { vpcs }, Comment)
  },
} satisfies Handlers
