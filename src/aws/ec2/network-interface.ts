import type { NetworkInterface } from '@aws-sdk/client-ec2'
import { uses } from '../resource-kind.ts'
import type { Tagged } from '../tags.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { securityGroups } from './security-group.ts'
import { subnets } from './subnet.ts'
import { vpcs } from './vpc.ts'

export type Interface = NetworkInterface & Tagged

/** EC2 calls an interface's tags `TagSet`. */
export const asInterface = ({ TagSet, ...rest }: NetworkInterface = {}): Interface => ({ ...rest, Tags: TagSet })

export const networkInterfaces: Ec2Kind<Interface> = ec2Kind<Interface>({
  label: 'network interface',
  type: 'network-interface',
  idPrefix: 'eni',
  idFilter: 'network-interface-id',
  idOf: ({ NetworkInterfaceId = '' }) => NetworkInterfaceId,
  list: (ec2, Filters) =>
    ec2.list('DescribeNetworkInterfaces', { Filters, MaxResults: 1000 }, (page) =>
      page.NetworkInterfaces?.map(asInterface),
    ),
  dependsOn: () => [
    uses(securityGroups, ({ Groups = [] }) => Groups.map(({ GroupId }) => GroupId)),
    uses(subnets, ({ SubnetId }) => [SubnetId]),
    uses(vpcs, ({ VpcId }) => [VpcId]),
  ],
  remove: (ec2, { NetworkInterfaceId }) => ec2.call('DeleteNetworkInterface', { NetworkInterfaceId }),
})
