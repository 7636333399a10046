import type { Address } from '@aws-sdk/client-ec2'
import { ignoring } from '../runtime/errors.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'

export const addresses: Ec2Kind<Address> = ec2Kind<Address>({
  label: 'address',
  type: 'elastic-ip',
  idPrefix: 'eipalloc',
  idFilter: 'allocation-id',
  idOf: ({ AllocationId = '' }) => AllocationId,
  list: (ec2, Filters) => ec2.list('DescribeAddresses', { Filters }, (page) => page.Addresses),
  dependsOn: () => [],
  knownAs: ({ InstanceId }) => [InstanceId],
  async remove(ec2, { AllocationId, AssociationId }) {
    if (AssociationId) await ec2.call('DisassociateAddress', { AssociationId }).catch(ignoring('.NotFound'))
    await ec2.call('ReleaseAddress', { AllocationId })
  },
})
