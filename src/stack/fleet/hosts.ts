import type { Instance } from '@aws-sdk/client-ec2'
import { type Cloud, createCloud } from '../../aws/cloud.ts'
import { instances, isLive } from '../../aws/ec2/instance.ts'
import { pairBehind } from '../../aws/ec2/key-pair.ts'
import { type InstanceMemory, passingMemory } from '../../aws/ec2/known-instances.ts'
import { type Ec2, ec2Service } from '../../aws/ec2/service.ts'
import { unlessAborted } from '../../core/abort.ts'
import { isFile } from '../../core/disk.ts'
import type { HostRow } from '../../core/stack-events.ts'
import type { CommandContext } from '../context.ts'
import { allOwned, type FoundStack, findStack, type StackChoice } from '../find-stack.ts'
import { ofKind } from '../owned.ts'
import { doubtAbout } from '../regions.ts'
import type { StateFolder } from '../state/state-folder.ts'
import { sharedFingerprint, shareHostKey } from './host-key-tag.ts'
import { hostsKnownAt, type KnownHost } from './host-record.ts'
import { hostRows } from './view.ts'
import { wayInChecker } from './way-in.ts'

export interface StackHost extends HostRow, Pick<KnownHost, 'variables' | 'hasAllGroups'> {
  /** As `up` last logged in or was told to. Its address may be out of date; `publicIp` and `privateIp` are not. */
  readonly login: KnownHost['login']
  /** The stack's generated key that opens it, if that is on this machine. */
  readonly generatedKeyFile: string | undefined
  /** Where its host key is pinned. */
  readonly hostKeyFile: string
  readonly instance: Instance
  readonly ec2: Ec2
}

export interface StackHosts extends FoundStack {
  readonly hosts: readonly StackHost[]
  /** It knows the stack's instances, and their host keys. */
  readonly cloud: Cloud
  /** Resolves when the fingerprints of first logins are on their instances, or that has taken too long. */
  recorded(): Promise<unknown>
}

interface Place {
  readonly instance: Instance
  readonly ec2: Ec2
  readonly state: StateFolder
}

const RECORDING_MS = 1000

/** A stack's live instances as hosts, for the commands that work on them without running its file. */
export async function stackHosts(wanted: StackChoice, context: CommandContext): Promise<StackHosts> {
  const found = await findStack(wanted, context, { hostsOnly: true, readOnly: false })
  const { stack, sites, given } = found
  const live = ofKind(instances, allOwned(sites)).filter(({ resource }) => isLive(resource))
  const doubt = live.length === 0 && doubtAbout(stack.name, sites)
  if (doubt) throw doubt
  const places = new Map<string, Place>()
  for (const { session, state, owned } of sites) {
    for (const { id, resource: instance } of ofKind(instances, owned).filter(({ resource }) => isLive(resource))) {
      const pinnedIn = sites.find(({ state }) => state.hostKey(id))?.state
      places.set(id, { instance, ec2: session.api(ec2Service), state: pinnedIn ?? state })
    }
  }
  const recordings: Promise<unknown>[] = []
  const checkWayIn = wayInChecker(context, given?.settings !== undefined && !given.settings.get('ssh_from'))
  const memory = memoryAt(places, recordings, checkWayIn)
  const cloud = createCloud({ ...context, sandboxEndpoint: context.sandbox?.endpoint, memory })
  for (const { instance, ec2 } of places.values()) cloud.instances.learn(instance, { ec2 })

  const hostOf = hostsKnownAt(sites, 'tags')
  const hosts = hostRows(live, hostOf).map((row): StackHost => {
    const { instance, ec2, state } = places.get(row.id) as Place
    const { login, variables, hasAllGroups } = hostOf(instance)
    const keyFile = state.keyFile(row.region, pairBehind(instance.KeyName) ?? '')
    const files = { generatedKeyFile: isFile(keyFile) ? keyFile : undefined, hostKeyFile: state.hostKeyFile(row.id) }
    return { ...row, ...files, login, variables, hasAllGroups, instance, ec2 }
  })
  const recorded = () => unlessAborted(Promise.all(recordings), AbortSignal.timeout(RECORDING_MS)).catch(() => {})
  return { ...found, hosts, cloud, recorded }
}

/** A playbook may also meet instances that are not the stack's. Those are remembered only for the run. */
function memoryAt(
  places: ReadonlyMap<string, Place>,
  recordings: Promise<unknown>[],
  checkWayIn: ReturnType<typeof wayInChecker>,
): InstanceMemory {
  const others = passingMemory()
  const placeOf = ({ InstanceId = '' }: Instance) => places.get(InstanceId)
  return {
    hostKey: (id) => (places.get(id)?.state ?? others).hostKey(id),
    hostKeyFile: (id) => places.get(id)?.state.hostKeyFile(id),
    pinHostKey: (id, key) => (places.get(id)?.state ?? others).pinHostKey(id, key),
    sharedFingerprint(instance) {
      const place = placeOf(instance)
      return place && sharedFingerprint(instance, place.state)
    },
    shareHostKey: (ec2, instance, key) => void (placeOf(instance) && recordings.push(shareHostKey(ec2, instance, key))),
    async requireWayIn(instance, direct) {
      const place = placeOf(instance)
      if (place) await checkWayIn(place.ec2, instance, direct)
    },
    // Whoever asks for a shell wants an answer now, not a wait for a host that may be booting.
    hasLogin: (id) => places.has(id),
    noteLogin() {},
  }
}
