// The fingerprint on an instance, by which a colleague's first login is checked.
import type { Instance } from '@aws-sdk/client-ec2'
import { instances } from '../../aws/ec2/instance.ts'
import type { Ec2 } from '../../aws/ec2/service.ts'
import { tagList, tagOf } from '../../aws/tags.ts'
import { FINGERPRINT, fingerprintOf } from '../../connection/ssh/fingerprint.ts'
import { TAG } from '../../core/ownership.ts'
import type { StateFolder } from '../state/state-folder.ts'

/** A machine that has logged in and has no pin has had it deleted, which is how a user accepts a new key. */
export function sharedFingerprint(instance: Instance, state: StateFolder): string | undefined {
  const written = tagOf(instance, TAG.hostKey)
  if (written === undefined || state.host(instances.idOf(instance)).reached) return undefined
  // A damaged tag must match no key, and its text must reach no command.
  return FINGERPRINT.test(written) ? written : 'unreadable SHA256:none'
}

/** Says whether the instance has it now. */
export async function shareHostKey(ec2: Ec2, instance: Instance, key: string): Promise<boolean> {
  if (tagOf(instance, TAG.hostKey) === fingerprintOf(key)) return true
  const Tags = tagList([[TAG.hostKey, fingerprintOf(key)]])
  return ec2.call('CreateTags', { Resources: [instances.idOf(instance)], Tags }).then(
    () => true,
    () => false,
  )
}
