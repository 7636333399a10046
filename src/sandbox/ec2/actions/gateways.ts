import type { AttachmentStatus, Tag } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { inUse, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Gateway, Vpc } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'
import { publicAddressOf } from './interface-view.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'internet-gateway-id': 'InternetGatewayId',
  'attachment.vpc-id': 'Attachments.VpcId',
  'attachment.state': 'Attachments.State',
  'owner-id': 'OwnerId',
}

export const addGateway = (region: Region, Tags: Tag[] = []) =>
  region.gateways.add((id) => ({ id, InternetGatewayId: id, OwnerId: region.accountId, Attachments: [], Tags }))

export const gatewayOf = (region: Region, vpc: Vpc) =>
  region.gateways.all().find(({ Attachments }) => Attachments[0]?.VpcId === vpc.id)

export function attachGateway(gateway: Gateway, vpc: Vpc): void {
  // EC2 says "available" of an internet gateway, though the SDK's type has no such state.
  gateway.Attachments = [{ VpcId: vpc.id, State: 'available' as AttachmentStatus }]
}

export const gatewayActions = {
  CreateInternetGateway: (region, request) => ({
    InternetGateway: addGateway(region, tagsFor(request, 'internet-gateway')),
  }),

  DescribeInternetGateways(region, request) {
    const ids = request.InternetGatewayIds
    const { items, NextToken } = page(region, request, { items: region.gateways.select(ids), filters: FILTERS, ids })
    return { InternetGateways: items, NextToken }
  },

  AttachInternetGateway(region, { InternetGatewayId, VpcId }) {
    const gateway = region.gateways.get(InternetGatewayId)
    const vpc = region.vpcs.get(VpcId)
    const [attached] = gateway.Attachments
    if (attached) {
      throw new ApiError('Resource.AlreadyAssociated', `${gateway.id} is already attached to ${attached.VpcId}`)
    }
    if (gatewayOf(region, vpc)) throw invalidValue(`Network ${VpcId} already has an internet gateway attached`)
    attachGateway(gateway, vpc)
  },

  DetachInternetGateway(region, { InternetGatewayId, VpcId }) {
    const gateway = region.gateways.get(InternetGatewayId)
    if (gateway.Attachments[0]?.VpcId !== VpcId) {
      throw new ApiError('Gateway.NotAttached', `${gateway.id} is not attached to network ${VpcId}`)
    }
    if (region.interfaces.all().some((each) => each.VpcId === VpcId && publicAddressOf(each))) {
      throw inUse(`Network ${VpcId} has mapped public addresses. Unmap them before detaching the gateway.`)
    }
    gateway.Attachments = []
  },

  DeleteInternetGateway(region, { InternetGatewayId }) {
    const gateway = region.gateways.get(InternetGatewayId)
    if (gateway.Attachments.length) {
      throw inUse(`The internetGateway '${gateway.id}' has dependencies and cannot be deleted.`)
    }
    region.gateways.remove(gateway)
  },
} satisfies Handlers
