import { holdsPrivateKey } from '../../aws/ec2/key-material.ts'
import { keyPairs, pairBehind } from '../../aws/ec2/key-pair.ts'
import { tagOf } from '../../aws/tags.ts'
import { isFile, readBytes } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { TAG } from '../../core/ownership.ts'
import type { CallerKey } from '../caller-key.ts'
import { instancesIn, type OwnedResource, ofKind } from '../owned.ts'
import type { StackRegion } from '../regions.ts'
import type { EnteredRegion } from '../run/entered-region.ts'

/**
 * The stack's generated keys that this machine has, by name. Without one, `up` would launch instances that it cannot
 * log in to, unless the caller has a key from `authorized_keys`.
 */
export async function requirePrivateKeys(
  { session, state }: StackRegion,
  owned: readonly OwnedResource[],
  { callerKey, readOnly }: { readonly callerKey: CallerKey; readonly readOnly: boolean },
) {
  const keys = new Map<string, string>()
  for (const { resource: pair } of ofKind(keyPairs, owned)) {
    if (!tagOf(pair, TAG.generated)) continue
    const name = pair.KeyName ?? ''
    const saved = state.privateKey(session.region, name)
    const key =
      saved ?? (callerKey.named && isFile(callerKey.named) ? readBytes(callerKey.named).toString() : undefined)
    if (key !== undefined && (await holdsPrivateKey(pair, key))) {
      keys.set(name, readOnly ? key : (saved ?? state.savePrivateKey(session.region, name, key)))
    } else if (!readOnly && !callerKey.authorized) {
      const problem = saved === undefined ? 'is not on this machine' : 'is not the one on this machine'
      throw new MusterError(`the private key of this stack's key pair "${name}" ${problem}`, {
        hint:
          `Copy it from the machine that first ran "up" to ${state.keyFile(session.region, name)}. ` +
          'Or give --private-key a key of your own, once "up" has run there with it in the stack file\'s "authorized_keys". ' +
          'In a playbook, a team should give ec2_key its own key_material.',
      })
    }
  }
  return keys
}

/** A `down` that ran meanwhile may have found nothing yet, and cleared the folder under what this run went on to make. */
export function restoreState(
  { session, state, visit, privateKeys }: EnteredRegion,
  owned: readonly OwnedResource[],
): void {
  const here = owned.filter(({ region }) => region === session.region)
  if (here.length > 0) state.noteVisit(visit)
  const users = [...instancesIn(here), ...ofKind(keyPairs, here).map(({ resource }) => resource)]
  for (const [name, key] of privateKeys) {
    if (users.some(({ KeyName }) => pairBehind(KeyName) === name)) state.restorePrivateKey(session.region, name, key)
  }
}
