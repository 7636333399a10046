import type { Address } from '@aws-sdk/client-ec2'
import { ignoring } from '../runtime/errors.ts'
import type { Kind } from './kind.ts'

export const addresses: Kind<Address> = {
  label: 'address',
  type: 'elastic-ip',
  idPrefix: 'eipalloc',
  idFilter: 'allocation-id',
  idOf: ({ AllocationId = '' }) => AllocationId,
  list: (ec2, Filters) => ec2.list('DescribeAddresses', { Filters }, (page) => page.Addresses),
  async remove(ec2, { AllocationId, AssociationId }) {
    if (AssociationId) await ec2.call('DisassociateAddress', { AssociationId }).catch(ignoring('.NotFound'))
    await ec2.call('ReleaseAddress', { AllocationId })
  },
}
