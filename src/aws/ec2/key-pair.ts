import type { KeyPairInfo } from '@aws-sdk/client-ec2'
import type { Kind } from './kind.ts'

export const keyPairs: Kind<KeyPairInfo> = {
  label: 'key pair',
  type: 'key-pair',
  idPrefix: 'key',
  idFilter: 'key-pair-id',
  idOf: ({ KeyPairId = '' }) => KeyPairId,
  list: (ec2, Filters) => ec2.list('DescribeKeyPairs', { Filters, IncludePublicKey: true }, (page) => page.KeyPairs),
  async remove(ec2, { KeyName }) {
    await ec2.call('DeleteKeyPair', { KeyName })
  },
}
