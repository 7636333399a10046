import type { KeyPairInfo } from '@aws-sdk/client-ec2'
import { TAG } from '../../core/ownership.ts'
import { shortHash } from '../../core/short-hash.ts'
import { tagOf } from '../tags.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'

/** A stand-in holds a colleague's own key, for the launches of a machine that lacks the private half of the stack's pair. */
export const standInName = (pair: string, publicKey: string): string => `${pair}@${shortHash(publicKey, 8)}`

/** The name of the pair that this one stands in for, or else its own. */
export const pairBehind = (name: string | undefined) => name?.replace(/@[\da-f]{8}$/, '')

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
  madeFor: (pair) => [tagOf(pair, TAG.standsInFor)],
  knownAs: ({ KeyName }) => [KeyName],
  remove: (ec2, { KeyName }) => ec2.call('DeleteKeyPair', { KeyName }),
})
