import type { KeyPairInfo } from '@aws-sdk/client-ec2'
import { instances, isLive } from '../../../../aws/ec2/instance.ts'
import { holdsKey, parsePublicKey } from '../../../../aws/ec2/key-material.ts'
import { keyPairs, pairBehind } from '../../../../aws/ec2/key-pair.ts'
import { listInStack } from '../../../../aws/ec2/kind.ts'
import type { Ownership } from '../../../../aws/ownership.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { TAG } from '../../../../core/ownership.ts'
import { shortHash } from '../../../../core/short-hash.ts'
import { quoteWord } from '../../../../words/shell-words.ts'
import type { Aws } from '../../aws-module.ts'
import { planned } from '../../named.ts'

interface WantedKey {
  readonly name: string
  /** None for the stack's generated key. */
  readonly key_material: string | undefined
  readonly reuse: readonly string[] | undefined
  readonly absent_key: string | undefined
}

/** A key keeps the name that it has in the stack, and a new key never takes the name of another. */
export async function nameInStack(aws: Aws, stack: Ownership, wanted: WantedKey): Promise<string> {
  const { name, key_material: material, reuse = [] } = wanted
  const wire = material && (await parsePublicKey(material)).toBuffer('rfc4253').toString('base64')
  const longer = `${name}+${wire ? shortHash(wire, 8) : 'generated'}`
  const owned = [...(await listInStack(aws.ec2, keyPairs, stack.stack)), ...planned(aws, keyPairs)]
  if (wanted.absent_key) return pairOfAbsentKey(aws, owned, wanted)
  const holds = (pair: KeyPairInfo) => (material ? holdsKey(pair, material) : tagOf(pair, TAG.generated) !== undefined)
  const holders: string[] = []
  for (const pair of owned) if (await holds(pair)) holders.push(pair.KeyName ?? '')
  const candidates = [...reuse, name, longer]
  const isFree = (each: string) => !owned.some(({ KeyName }) => KeyName === each)
  // If a generated key's pair was deleted from outside, its instances still need that key.
  const isSaved = (each: string) => !material && isFree(each) && stack.keys.read(aws.ec2.region, each) !== undefined
  return (
    candidates.find((each) => holders.includes(each)) ??
    holders.sort()[0] ??
    candidates.find(isSaved) ??
    (isFree(name) ? name : longer)
  )
}

/** Going by a guess could make drift out of nothing, so there has to be just one that it can be. */
async function pairOfAbsentKey(aws: Aws, owned: readonly KeyPairInfo[], { name, reuse = [], absent_key }: WantedKey) {
  const names = owned
    .filter((pair) => !tagOf(pair, TAG.generated))
    .map(({ KeyName = '' }) => KeyName)
    .filter((each) => [...reuse, name].includes(each.replace(/\+\w+$/, '')))
  const running = names.length > 1 ? await listInStack(aws.ec2, instances, aws.stack?.stack ?? '') : undefined
  const isUsed = (each: string) => running?.some((one) => isLive(one) && pairBehind(one.KeyName) === each) ?? true
  const [only, ...others] = names.filter(isUsed)
  if (only === undefined || others.length > 0) {
    throw new MusterError(`the key ${absent_key} does not exist`, {
      hint: only
        ? 'Its .pub file is enough to tell which of the key pairs is meant.'
        : `Make one with: ssh-keygen -t ed25519 -f ${quoteWord(absent_key ?? '')}`,
    })
  }
  aws.stack?.remark('Taken to be unchanged, since it is not on this machine', absent_key ?? '')
  return only
}
