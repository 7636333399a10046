import { createConnections } from '../../connection/connections.ts'
import { sh } from '../../connection/script.ts'
import { EXIT, MusterError } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { refuseNamesake } from '../../stack/find-stack.ts'
import { beginImage, begunImage, checkImageName, untilAvailable } from '../../stack/own-image.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { oneHostOf } from './host-choice.ts'
import type { Reachable, ReachFlags, StackLogins } from './stack-logins.ts'

interface Flags extends ReachFlags {
  readonly name: string
  readonly reboot?: boolean | undefined
}

export const image = (words: readonly string[], flags: Flags) =>
  withInvocation(flags, async (invocation) => {
    const { emit } = invocation
    const { name, reboot = false } = flags
    checkImageName(name)
    const { logins, host } = await oneHostOf(words, flags, invocation)
    refuseNamesake(logins)
    const begun = await begunImage(host, name)
    if (!begun && !reboot && host.state === 'running') await flushDisks(host, logins, invocation)
    const id = begun ?? (await beginImage(host, name, logins.stack.name, reboot))
    emit({
      type: 'notice',
      message: `Making ${id} from ${host.name}. That takes minutes, and goes on if you stop waiting.`,
    })
    await untilAvailable(host, id)
    emit({ type: 'image', name, id, region: host.region, user: host.settings.user ?? null })
    return EXIT.done
  })

/** A running host is imaged as if its power had been cut, so what it still holds in memory would be missing. */
async function flushDisks(host: Reachable, { connecting }: StackLogins, { emit, signal }: Invocation) {
  const known = connecting.instances.at(host.settings.address)
  const connections = createConnections(connecting)
  try {
    if (!known?.hostKey() && !known?.sharedFingerprint) throw new MusterError('nobody has logged in to it')
    await connections.get(host.settings).shell().run(sh`sync`, { signal })
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    const message = `the image may lack what ${host.name} wrote last, since its disks could not be flushed: ${error.message}`
    emit(warningEvent(message, 'With --reboot, EC2 shuts it down cleanly first.'))
  } finally {
    await connections.close()
  }
}
