import type { SpotInstanceRequest } from '@aws-sdk/client-ec2'
import { goesBefore } from '../resource-kind.ts'
import { instances } from './instance.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'

export const spotRequests: Ec2Kind<SpotInstanceRequest> = ec2Kind<SpotInstanceRequest>({
  label: 'spot request',
  topic: 'machines',
  type: 'spot-instances-request',
  idPrefix: 'sir',
  idFilter: 'spot-instance-request-id',
  idOf: ({ SpotInstanceRequestId = '' }) => SpotInstanceRequestId,
  list: (ec2, Filters) =>
    ec2.list('DescribeSpotInstanceRequests', { Filters }, (page) =>
      page.SpotInstanceRequests?.filter(({ State = '' }) => ['open', 'active', 'disabled'].includes(State)),
    ),
  // Or a persistent request would launch a successor.
  dependsOn: () => [goesBefore(instances)],
  madeFor: ({ InstanceId }) => [InstanceId],
  remove: (ec2, { SpotInstanceRequestId = '' }) =>
    ec2.call('CancelSpotInstanceRequests', { SpotInstanceRequestIds: [SpotInstanceRequestId] }),
})
