import type { Instance } from '@aws-sdk/client-ec2'
import type { InstanceMemory } from '../../aws/ec2/known-instances.ts'
import { tagOf } from '../../aws/tags.ts'
import { isFile } from '../../core/disk.ts'
import type { DeclaredHost } from '../file/evaluate.ts'
import type { StateFolder } from '../state/state-folder.ts'

interface Keeper {
  readonly readOnly: boolean
  stateIn(region?: string): StateFolder
  declaredAs(name: string | undefined): DeclaredHost | undefined
  remark(what: string, name: string): void
}

/** Remembers a stack's instances in its state folder. */
export const memoryOf = (run: Keeper): InstanceMemory => ({
  hostKey: (id) => run.stateIn().hostKey(id),
  hostKeyFile: (id) => run.stateIn().hostKeyFile(id),
  pinHostKey: (id, key) => void (run.readOnly || run.stateIn().pinHostKey(id, key)),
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
    const candidates = [run.stateIn(region).keyFile(region, KeyName), firstKeyFile ?? login?.keyFile]
    return candidates.find((file) => file && isFile(file))
  },
})
