import { exactly } from '../../../../../aws/ec2/filters.ts'
import { holdsKey } from '../../../../../aws/ec2/key-material.ts'
import { keyPairs, standInName } from '../../../../../aws/ec2/key-pair.ts'
import { isInDoubt, refusedWith } from '../../../../../aws/runtime/errors.ts'
import { waitFor } from '../../../../../aws/runtime/wait.ts'
import { tagList } from '../../../../../aws/tags.ts'
import { MusterError } from '../../../../../core/errors.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import { creationTags } from '../../../create.ts'
import type { Request } from '../blueprint.ts'

const importing = () => new Map<string, Promise<string>>()

/** The name of the pair to launch with. A stand-in is imported only now, so that a run which launches nothing makes nothing. */
export async function pairToLaunchWith(aws: Aws, { KeyName, standInKey }: Request): Promise<string | undefined> {
  if (!KeyName || !standInKey) return KeyName
  const [name, begun] = [standInName(KeyName, standInKey), aws.session.single(importing)]
  const done = begun.get(name) ?? importStandIn(aws, name, KeyName, standInKey)
  begun.set(name, done)
  return done
}

async function importStandIn(aws: Aws, name: string, behind: string, publicKey: string): Promise<string> {
  const { ec2 } = aws
  const find = async (name: string) =>
    (await keyPairs.list(ec2, exactly({ 'key-name': name }))).find(({ KeyName }) => KeyName === name)
  const [found, own] = await Promise.all([find(name), find(behind)])
  if (!found) {
    const tags = creationTags(aws, keyPairs, name, new Map([[TAG.standsInFor, own?.KeyPairId ?? '']]))
    const input = {
      KeyName: name,
      // The comment is how the key is known on the host, should it be revoked.
      PublicKeyMaterial: Buffer.from(`${publicKey} ${name}`),
      TagSpecifications: keyPairs.tagSpecifications(tagList(tags)),
    }
    const made = await ec2.call('ImportKeyPair', input).catch((error) => {
      if (!isInDoubt(error) && !refusedWith(error, 'InvalidKeyPair.Duplicate')) throw error
    })
    for (const each of [name, made?.KeyPairId ?? name]) ec2.created.add(each)
  }
  const pair = found ?? (await waitFor(ec2, `the key pair ${name}`, (12 * ec2.lagMs) / 1000, () => find(name)))
  if (await holdsKey(pair, publicKey)) return name
  throw new MusterError(`the key pair "${name}" holds another key than yours`, { hint: 'Delete it, and run again.' })
}
