import type { SpotInstanceRequest } from '@aws-sdk/client-ec2'
import type { Kind } from './kind.ts'

export const spotRequests: Kind<SpotInstanceRequest> = {
  label: 'spot request',
  type: 'spot-instances-request',
  idPrefix: 'sir',
  idFilter: 'spot-instance-request-id',
  idOf: ({ SpotInstanceRequestId = '' }) => SpotInstanceRequestId,
  list: (ec2, Filters) =>
    ec2.list('DescribeSpotInstanceRequests', { Filters }, (page) =>
      page.SpotInstanceRequests?.filter(({ State = '' }) => ['open', 'active', 'disabled'].includes(State)),
    ),
  async remove(ec2, { SpotInstanceRequestId = '' }) {
    await ec2.call('CancelSpotInstanceRequests', { SpotInstanceRequestIds: [SpotInstanceRequestId] })
  },
}
