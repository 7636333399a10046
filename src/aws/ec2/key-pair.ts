import type { KeyPairInfo } from '@aws-sdk/client-ec2'
import { type Ec2Kind, ec2Kind } from './kind.ts'

export const keyPairs: Ec2Kind<KeyPairInfo> = ec2Kind<KeyPairInfo>({
  label: 'key pair',
  topic: 'access',
  type: 'key-pair',
  idPrefix: 'key',
  idFilter: 'key-pair-id',
  idOf: ({ KeyPairId = '' }) => KeyPairId,
  list: (ec2, Filters) => ec2.list('DescribeKeyPairs', { Filters, IncludePublicKey: true }, (page) => page.KeyPairs),
  nameOf: ({ KeyName }) => KeyName,
  dependsOn: () => [],
  knownAs: ({ KeyName }) => [KeyName],
  remove: (ec2, { KeyName }) => ec2.call('DeleteKeyPair', { KeyName }),
})
