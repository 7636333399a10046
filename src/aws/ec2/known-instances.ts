import type { Instance } from '@aws-sdk/client-ec2'
import type {
  Endpoint,
  Growth,
  KnownInstance,
  KnownInstances,
  Login,
  Silence,
} from '../../connection/known-instances.ts'
import { type Emit, warningEvent } from '../../core/events.ts'
import { consoleOf } from './console.ts'
import { addressesOf, instanceName, stateOf } from './instance.ts'
import { watchForEnd } from './instance-end.ts'
import { pairBehind } from './key-pair.ts'
import { whyOutOfReach } from './out-of-reach.ts'
import type { Ec2 } from './service.ts'

/** What is remembered of instances between runs, by id. */
export interface InstanceMemory {
  hostKey(id: string): string | undefined
  hostKeyFile?(id: string): string | undefined
  pinHostKey(id: string, key: string): void
  noteSeen?(ec2: Ec2, instance: Instance): void
  sharedFingerprint?(instance: Instance): string | undefined
  /** Lets other machines know of a new pin. */
  shareHostKey?(ec2: Ec2, instance: Instance, key: string): void
  /** Only under `plan`. */
  readonly noteNoLogin?: ((host: string) => void) | undefined
  requireWayIn?(instance: Instance, direct: Endpoint | undefined): Promise<void>
  /** Whether any run has logged in to it. */
  hasLogin(id: string): boolean
  noteLogin(id: string, login: Login): void
  /** Whether a failure of its user data fails its host. */
  bootMustSucceed?(instance: Instance): boolean
  noteBootTrouble?(what: string, host: string): void
  /** The private key that it was launched with, if that is on this machine. */
  launchKeyFile?(instance: Instance, region: string): string | undefined
}

export interface InstanceRegistry extends KnownInstances {
  /** Binds an instance's current addresses to it. `booting` says that this run has just started it. */
  learn(instance: Instance, options?: { booting?: boolean; planned?: boolean; ec2?: Ec2 }): void
  /** The file now gives the instance another key than it was launched with. */
  keepFormerKey(instance: Instance, region: string): void
  expectGrowth(instance: Instance, volumes: Growth['volumes']): void
  /** The instance at an address, as EC2 last described it. */
  describedAt(address: string): Instance | undefined
  /** Binds one more address, such as an Elastic IP, if the instance is known. */
  bind(address: string, id: string): void
  /** Tells the user of an instance's state, once for each change. */
  announce(instance: Instance): void
}

/** For `run`, which has no state folder. */
export function passingMemory(): InstanceMemory {
  const pins = new Map<string, string>()
  return {
    hostKey: (id) => pins.get(id),
    pinHostKey: (id, key) => void pins.set(id, key),
    hasLogin: () => false,
    noteLogin() {},
  }
}

const BOOT_MS = 15 * 60_000
/** Hosts that fail together nearly always fail alike. */
const MOST_CONSOLES = 3
const CONSOLE_LINES = 15
const CONSOLE_MS = 10_000

export function createRegistry(memory: InstanceMemory, emit: Emit): InstanceRegistry {
  const byId = new Map<string, ReturnType<typeof know>>()
  const byAddress = new Map<string, KnownInstance>()
  const described = new Map<string, Instance>()
  const announced = new Map<string, string>()
  const regionOf = new Map<string, Ec2>()
  const growths = new Map<string, Growth>()
  let consolesShown = 0

  function know(id: string, instance: Instance) {
    const young = Date.now() - (instance.LaunchTime?.getTime() ?? 0) < BOOT_MS
    let bootFailed = false
    let silentSince: number | undefined
    const sharedFingerprint = memory.sharedFingerprint?.(instance)
    const hasColleaguesKey = pairBehind(instance.KeyName) !== instance.KeyName
    const known = {
      id,
      sharedFingerprint,
      knowsOnlyOthers: sharedFingerprint !== undefined || (hasColleaguesKey && !young && !memory.hasLogin(id)),
      ...(memory.noteNoLogin && !memory.hasLogin(id) && { noteNoLogin: memory.noteNoLogin }),
      requireWayIn: async (direct: Endpoint | undefined) =>
        memory.requireWayIn?.(described.get(id) ?? instance, direct),
      fresh: young && !memory.hasLogin(id),
      loggedIn: false,
      planned: false,
      bootMustSucceed: Boolean(memory.bootMustSucceed?.(instance)) && !memory.hasLogin(id),
      formerKeyFile: undefined as string | undefined,
      hostKey: () => memory.hostKey(id),
      hostKeyFile: memory.hostKeyFile?.(id),
      pinHostKey(key: string) {
        memory.pinHostKey(id, key)
        const ec2 = regionOf.get(id)
        if (ec2) memory.shareHostKey?.(ec2, described.get(id) ?? instance, key)
      },
      whenEnded(signal: AbortSignal) {
        const ec2 = regionOf.get(id)
        return ec2 ? watchForEnd(ec2, id, signal) : new Promise<Error>(() => {})
      },
      async whyOutOfReach(silence: Omit<Silence, 'milliseconds'>) {
        const [ec2, isFirst] = [regionOf.get(id), silentSince === undefined]
        // One that has answered before is only rebooting.
        if (!ec2 || known.loggedIn || memory.hasLogin(id)) return undefined
        silentSince ??= performance.now()
        const milliseconds = performance.now() - silentSince
        const why = await whyOutOfReach(ec2, described.get(id) ?? instance, { ...silence, milliseconds })
        if (why && isFirst && !why.isCertain) emit(warningEvent(`${why.message}, as far as muster can see`, why.hint))
        return why
      },
      async showConsole() {
        const ec2 = regionOf.get(id)
        if (!ec2 || ++consolesShown > MOST_CONSOLES) return
        const text = await consoleOf(ec2.until(AbortSignal.timeout(CONSOLE_MS)), id).catch(() => undefined)
        if (text === undefined) return
        const lines = text.trimEnd().split('\n')
        const message = `${instanceName(instance)} (${id}) never answered, and its console`
        const tail = `${lines.slice(-CONSOLE_LINES).join('\n')}\n"muster console" shows all of it.`
        emit(
          lines.some(Boolean) ? warningEvent(`${message} ends with this:`, tail) : warningEvent(`${message} is empty`),
        )
      },
      noteBootTrouble(what: string, host: string) {
        bootFailed = true
        memory.noteBootTrouble?.(what, host)
      },
      noteLogin(login: Login) {
        // A login that is on record spares the next run the look at the boot.
        if (!(bootFailed && known.bootMustSucceed)) memory.noteLogin(id, login)
        if (known.fresh) {
          emit({ type: 'instance', id, name: instanceName(instance), state: 'ready', address: login.address })
        }
        Object.assign(known, { fresh: false, loggedIn: true, knowsOnlyOthers: false })
      },
    }
    return known
  }

  function knownAs(instance: Instance) {
    const id = instance.InstanceId ?? ''
    const known = byId.get(id) ?? know(id, instance)
    byId.set(id, known)
    return known
  }

  return {
    at: (address) => byAddress.get(address.toLowerCase()),
    describedAt: (address) => described.get(byAddress.get(address.toLowerCase())?.id ?? ''),
    learn(instance, { booting = false, planned = false, ec2 } = {}) {
      const known = knownAs(instance)
      described.set(known.id, instance)
      if (ec2) regionOf.set(known.id, ec2)
      if (ec2) memory.noteSeen?.(ec2, instance)
      if (planned) known.planned = true
      if (booting) Object.assign(known, { fresh: true, loggedIn: false, planned: false, knowsOnlyOthers: false })
      for (const address of addressesOf(instance)) byAddress.set(address.toLowerCase(), known)
    },
    keepFormerKey(instance, region) {
      knownAs(instance).formerKeyFile = memory.launchKeyFile?.(instance, region)
    },
    growths,
    expectGrowth: ({ InstanceId = '' }, volumes) => void growths.set(InstanceId, { volumes, isDone: false }),
    bind(address, id) {
      const known = byId.get(id)
      if (known) byAddress.set(address.toLowerCase(), known)
    },
    announce(instance) {
      const [id, state] = [instance.InstanceId ?? '', stateOf(instance)]
      if (announced.get(id) === state) return
      announced.set(id, state)
      const address = state === 'running' ? instance.PublicIpAddress || instance.PrivateIpAddress : undefined
      emit({ type: 'instance', id, name: instanceName(instance), state, address })
    },
  }
}
