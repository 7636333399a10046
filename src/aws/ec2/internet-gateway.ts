import type { InternetGateway } from '@aws-sdk/client-ec2'
import { ignoring } from '../runtime/errors.ts'
import type { Kind } from './kind.ts'

export const internetGateways: Kind<InternetGateway> = {
  label: 'internet gateway',
  type: 'internet-gateway',
  idPrefix: 'igw',
  idFilter: 'internet-gateway-id',
  idOf: ({ InternetGatewayId = '' }) => InternetGatewayId,
  list: (ec2, Filters) => ec2.list('DescribeInternetGateways', { Filters }, (page) => page.InternetGateways),
  async remove(ec2, { InternetGatewayId, Attachments = [] }) {
    for (const { VpcId } of Attachments) {
      await ec2.call('DetachInternetGateway', { InternetGatewayId, VpcId }).catch(ignoring('Gateway.NotAttached'))
    }
    await ec2.call('DeleteInternetGateway', { InternetGatewayId })
  },
}
