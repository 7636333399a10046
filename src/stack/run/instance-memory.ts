import type { Instance } from '@aws-sdk/client-ec2'
import { pairBehind } from '../../aws/ec2/key-pair.ts'
import type { InstanceMemory } from '../../aws/ec2/known-instances.ts'
import { tagOf } from '../../aws/tags.ts'
import { isFile } from '../../core/disk.ts'
import type { DeclaredHost } from '../file/evaluate.ts'
import { sharedFingerprint, shareHostKey } from '../fleet/host-key-tag.ts'
import type { Prices } from '../prices.ts'
import type { StateFolder } from '../state/state-folder.ts'

interface Keeper {
  readonly readOnly: boolean
  readonly prices: Prices
  readonly newPins: Map<string, Promise<boolean>>
  stateIn(region?: string): StateFolder
  declaredAs(name: string | undefined): DeclaredHost | undefined
  remark(what: string, name: string): void
}

/** Remembers a stack's instances in its state folder. */
export const memoryOf = (run: Keeper): InstanceMemory => ({
  hostKey: (id) => run.stateIn().hostKey(id),
  hostKeyFile: (id) => run.stateIn().hostKeyFile(id),
  pinHostKey: (id, key) => void (run.readOnly || run.stateIn().pinHostKey(id, key)),
  noteSeen: (session, instance) => run.prices.expect({ session, instance }),
  sharedFingerprint: (instance) => sharedFingerprint(instance, run.stateIn()),
  shareHostKey(ec2, instance, key) {
    // A playbook's hosts are tagged as the run ends, and one call then does for both.
    const isDue = !run.readOnly && run.declaredAs(tagOf(instance, 'Name'))
    run.newPins.set(instance.InstanceId ?? '', isDue ? shareHostKey(ec2, instance, key) : Promise.resolve(false))
  },
  noteNoLogin: run.readOnly ? (host) => run.remark('Not asked, since this machine could not log in', host) : undefined,
  hasLogin: (id) => run.stateIn().host(id).reached === true,
  noteLogin(id, login) {
    const { firstKeyFile, login: earlier = login } = run.stateIn().host(id)
    if (!run.readOnly)
      run.stateIn().noteHost(id, { login, reached: true, firstKeyFile: firstKeyFile ?? earlier.keyFile })
  },
  bootMustSucceed: (instance) => run.declaredAs(tagOf(instance, 'Name'))?.hasUserData ?? false,
  noteBootTrouble: (what, host) => run.remark(what, host),
  launchKeyFile({ InstanceId = '', KeyName = '' }: Instance, region) {
    const { firstKeyFile, login } = run.stateIn().host(InstanceId)
    const candidates = [run.stateIn(region).keyFile(region, pairBehind(KeyName) ?? ''), firstKeyFile ?? login?.keyFile]
    return candidates.find((file) => file && isFile(file))
  },
})
