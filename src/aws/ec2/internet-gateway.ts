import type { InternetGateway } from '@aws-sdk/client-ec2'
import { goesBefore } from '../resource-kind.ts'
import { ignoring } from '../runtime/errors.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { vpcs } from './vpc.ts'

export const internetGateways: Ec2Kind<InternetGateway> = ec2Kind<InternetGateway>({
  label: 'internet gateway',
  type: 'internet-gateway',
  idPrefix: 'igw',
  idFilter: 'internet-gateway-id',
  idOf: ({ InternetGatewayId = '' }) => InternetGatewayId,
  list: (ec2, Filters) => ec2.list('DescribeInternetGateways', { Filters }, (page) => page.InternetGateways),
  dependsOn: () => [goesBefore(vpcs)],
  knownAs: ({ Attachments = [] }) => Attachments.map(({ VpcId }) => VpcId),
  async remove(ec2, { InternetGatewayId, Attachments = [] }) {
    for (const { VpcId } of Attachments) {
      await ec2.call('DetachInternetGateway', { InternetGatewayId, VpcId }).catch(ignoring('Gateway.NotAttached'))
    }
    await ec2.call('DeleteInternetGateway', { InternetGatewayId })
  },
})
