import type { Emit } from '../core/events.ts'
import { createRegistry, type InstanceMemory, type InstanceRegistry, passingMemory } from './ec2/known-instances.ts'
import { Ledger } from './ledger.ts'
import type { Ownership } from './ownership.ts'
import type { Actions } from './runtime/actions.ts'
import { type Access, NoRegion, openClient } from './runtime/client.ts'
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
  readonly env?: NodeJS.ProcessEnv | undefined
}

/** Where a call to a global service is signed, if nothing names a region. */
const REGION_OF_LAST_RESORT = 'us-east-1'

export function createCloud(options: CloudOptions): Cloud {
  const { emit, signal, sandboxEndpoint, ownership, readOnly = false, env = process.env } = options
  const opened = new Map<string, Promise<AwsSession>>()
  const newInIam = new Set<string>()
  let limiter: Limiter | undefined

  async function open(service: Service, access: Access, given: Access): Promise<AwsSession> {
    const { lagMs, rates } = readTuning(env)
    limiter ??= createLimiter(rates)
    const client = await openClient(access, service)
    // The region came from a profile: share with the tasks that name it.
    if (access.region === undefined) return sessionFor(service, { ...given, region: client.region })
    const session = openSession(client, { limiter, lagMs, newInIam, signal, readOnly })
    await options.admit?.(session, sandboxEndpoint ? {} : given)
    return session
  }

  function sessionFor(service: Service, given: Access): Promise<AwsSession> {
    const access = sandboxEndpoint ? confine(complete(given, env), sandboxEndpoint) : complete(given, env)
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

  const instances = createRegistry(options.memory ?? passingMemory(), emit)
  return { instances, ownership, ledger: new Ledger(), sandboxed: sandboxEndpoint !== undefined, connect }
}

/** Adds the variables that Ansible and boto read and the JavaScript SDK does not. Empty text counts as not given. */
function complete(access: Access, env: NodeJS.ProcessEnv): Access {
  const usual = env.AWS_ENDPOINT_URL_EC2 || env.AWS_ENDPOINT_URL || env.AWS_URL || env.EC2_URL || undefined
  const endpoint = access.endpoint || usual
  return {
    region: access.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || env.EC2_REGION || undefined,
    profile: access.profile || (access.accessKey || env.AWS_PROFILE ? undefined : env.AWS_DEFAULT_PROFILE) || undefined,
    endpoint,
    serviceEndpoints: endpoint === usual ? serviceEndpointsIn(env) : undefined,
    accessKey: access.accessKey || undefined,
    secretKey: access.secretKey || undefined,
    sessionToken: access.sessionToken || undefined,
    validateCerts: access.validateCerts !== false,
    caBundle: access.caBundle || env.AWS_CA_BUNDLE || undefined,
  }
}

const serviceEndpointsIn = (env: NodeJS.ProcessEnv) =>
  new Map(
    Object.entries(env).flatMap(([name, url]) => (name.startsWith('AWS_ENDPOINT_URL_') && url ? [[name, url]] : [])),
  )

/** Real credentials are dropped too: resolving a profile can itself call AWS. */
const confine = ({ region = 'us-east-1' }: Access, endpoint: string): Access => ({
  region,
  endpoint,
  accessKey: 'SANDBOX',
  secretKey: 'not-a-real-secret-key',
})
