import { holdsPrivateKey } from '../../aws/ec2/key-material.ts'
import { keyPairs } from '../../aws/ec2/key-pair.ts'
import { tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import { TAG } from '../../core/ownership.ts'
import { instancesIn, type OwnedResource, ofKind } from '../owned.ts'
import type { StackRegion } from '../regions.ts'
import type { EnteredRegion } from '../run/entered-region.ts'

/** The stack's generated keys, by name. Going on without one would launch instances that nobody can log in to. */
export async function requirePrivateKeys({ session, state }: StackRegion, owned: readonly OwnedResource[]) {
  const keys = new Map<string, string>()
  for (const { resource: pair } of ofKind(keyPairs, owned)) {
    if (!tagOf(pair, TAG.generated)) continue
    const name = pair.KeyName ?? ''
    const saved = state.privateKey(session.region, name)
    if (saved !== undefined && (await holdsPrivateKey(pair, saved))) {
      keys.set(name, saved)
      continue
    }
    const problem = saved === undefined ? 'is not on this machine' : 'is not the one on this machine'
    throw new MusterError(`the private key of this stack's key pair "${name}" ${problem}`, {
      hint:
        `Copy it from the machine that first ran "up" to ${state.keyFile(session.region, name)}, or take the stack down and start again. ` +
        'A team should give its own key: "key:" in a stack file, or key_material in ec2_key.',
    })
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
    if (users.some(({ KeyName }) => KeyName === name)) state.restorePrivateKey(session.region, name, key)
  }
}
