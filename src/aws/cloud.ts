import type { Emit } from '../core/events.ts'
import { warningEvent } from '../core/events.ts'
import type { Prompter } from '../core/prompt.ts'
import { createRegistry, type InstanceMemory, type InstanceRegistry, passingMemory } from './ec2/known-instances.ts'
import { Ledger } from './ledger.ts'
import type { Ownership } from './ownership.ts'
import { type Access, confinedTo, withEnvironment } from './runtime/access.ts'
import type { Actions } from './runtime/actions.ts'
import { NoRegion, openClient, type Surroundings } from './runtime/client.ts'
import { createLimiter, type Limiter } from './runtime/limiter.ts'
import type { Service } from './runtime/service.ts'
import { type Api, type AwsSession, openSession } from './runtime/session.ts'
import { readTuning } from './runtime/tuning.ts'

/** A run's way to AWS. It loads nothing until the first `connect`. */
export interface Cloud {
  readonly instances: InstanceRegistry
  readonly ownership: Ownership | undefined
  readonly ledger: Ledger
  readonly sandboxed: boolean
  /** Those who ask for the same access share a session: its clients, its poller and its look-ups. */
  connect<A extends Actions>(service: Service<A>, access?: Access): Promise<Api<A>>
  /** The same for a lookup, which only reads, and does not make its region one of the stack's. */
  consult<A extends Actions>(service: Service<A>, access: Access): Promise<Api<A>>
}

export interface CloudOptions {
  readonly emit: Emit
  readonly signal: AbortSignal
  /** Every call goes here, whatever a task or the environment says. */
  readonly sandboxEndpoint?: string | undefined
  readonly ownership?: Ownership | undefined
  readonly memory?: InstanceMemory | undefined
  /** Refuses every call that is not a read. */
  readonly readOnly?: boolean | undefined
  /** Runs before a region is first used, with what the task said of access. If it throws, so does every `connect` to that region. */
  readonly admit?: ((session: AwsSession, access: Access) => Promise<void>) | undefined
  /** Asks for an MFA code. The clouds of one command share it, and so their logins. */
  readonly prompter?: Prompter | undefined
  readonly env?: NodeJS.ProcessEnv | undefined
}

/** Where a call to a global service is signed, if nothing names a region. */
const REGION_OF_LAST_RESORT = 'us-east-1'

const loginsBy = new WeakMap<Prompter, Surroundings['logins']>()

export function createCloud(options: CloudOptions): Cloud {
  const { emit, signal, sandboxEndpoint, ownership, prompter, readOnly = false, env = process.env } = options
  const opened = new Map<string, Promise<AwsSession>>()
  const logins = (prompter && loginsBy.get(prompter)) ?? new Map()
  if (prompter) loginsBy.set(prompter, logins)
  const warn = (message: string) => emit(warningEvent(message))
  const newInIam = new Set<string>()
  let limiter: Limiter | undefined

  async function open(service: Service, access: Access, given: Access): Promise<AwsSession> {
    const { lagMs, rates } = readTuning(env)
    limiter ??= createLimiter(rates)
    const client = await openClient(access, service, { env, prompter, logins, warn })
    // The region came from a profile: share with the tasks that name it.
    if (access.region === undefined) return sessionFor(service, { ...given, region: client.region })
    const session = openSession(client, { limiter, lagMs, newInIam, signal, readOnly })
    await options.admit?.(session, sandboxEndpoint ? {} : given)
    return session
  }

  function sessionFor(service: Service, given: Access): Promise<AwsSession> {
    const access = sandboxEndpoint
      ? confinedTo(withEnvironment(given, env), sandboxEndpoint)
      : withEnvironment(given, env)
    const key = JSON.stringify(access, Object.keys(access).sort())
    const session = opened.get(key) ?? open(service, access, given)
    opened.set(key, session)
    return session
  }

  async function connect<A extends Actions>(service: Service<A>, given: Access = {}): Promise<Api<A>> {
    const session = await sessionFor(service, given).catch((error) => {
      if (!(error instanceof NoRegion && service.scope === 'global')) throw error
      return sessionFor(service, { ...given, region: REGION_OF_LAST_RESORT })
    })
    return session.api(service)
  }

  let reader: Cloud | undefined
  const consult: Cloud['consult'] = (service, access) => {
    reader ??= createCloud({ emit, signal, sandboxEndpoint, prompter, env, readOnly: true })
    return reader.connect(service, access)
  }

  const instances = createRegistry(options.memory ?? passingMemory(), emit)
  return { instances, ownership, ledger: new Ledger(), sandboxed: sandboxEndpoint !== undefined, connect, consult }
}
