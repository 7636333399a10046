import type { Emit } from '../core/events.ts'
import { createRegistry, type InstanceMemory, type InstanceRegistry, passingMemory } from './ec2/known-instances.ts'
import { createEc2, type Ec2 } from './ec2.ts'
import type { Ownership } from './ownership.ts'
import { type Access, openClient } from './runtime/client.ts'
import { createLimiter, type Limiter } from './runtime/limiter.ts'
import { readTuning } from './runtime/tuning.ts'

/** A run's way to AWS. It loads nothing until the first `connect`. */
export interface Cloud {
  readonly instances: InstanceRegistry
  readonly ownership: Ownership | undefined
  readonly sandboxed: boolean
  /** Those who ask for the same access share a client, a poller and their look-ups. */
  connect(access?: Access): Promise<Ec2>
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
  readonly admit?: ((ec2: Ec2, access: Access) => Promise<void>) | undefined
  readonly env?: NodeJS.ProcessEnv | undefined
}

export function createCloud(options: CloudOptions): Cloud {
  const { emit, signal, sandboxEndpoint, ownership, readOnly = false, env = process.env } = options
  const opened = new Map<string, Promise<Ec2>>()
  let limiter: Limiter | undefined

  async function open(access: Access, given: Access): Promise<Ec2> {
    const { lagMs, rates } = readTuning(env)
    limiter ??= createLimiter(rates)
    const client = await openClient(access)
    // The region came from a profile: share with the tasks that name it.
    if (access.region === undefined) return connect({ ...given, region: client.region })
    const ec2 = createEc2(client, { limiter, lagMs, signal, readOnly })
    await options.admit?.(ec2, sandboxEndpoint ? {} : given)
    return ec2
  }

  function connect(given: Access = {}): Promise<Ec2> {
    const access = sandboxEndpoint ? confine(complete(given, env), sandboxEndpoint) : complete(given, env)
    const key = JSON.stringify(access, Object.keys(access).sort())
    const ec2 = opened.get(key) ?? open(access, given)
    opened.set(key, ec2)
    return ec2
  }

  const instances = createRegistry(options.memory ?? passingMemory(), emit)
  return { instances, ownership, sandboxed: sandboxEndpoint !== undefined, connect }
}

/** Adds the variables that Ansible and boto read and the JavaScript SDK does not. Empty text counts as not given. */
function complete(access: Access, env: NodeJS.ProcessEnv): Access {
  return {
    region: access.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || env.EC2_REGION || undefined,
    profile: access.profile || (access.accessKey || env.AWS_PROFILE ? undefined : env.AWS_DEFAULT_PROFILE) || undefined,
    endpoint:
      access.endpoint || env.AWS_ENDPOINT_URL_EC2 || env.AWS_ENDPOINT_URL || env.AWS_URL || env.EC2_URL || undefined,
    accessKey: access.accessKey || undefined,
    secretKey: access.secretKey || undefined,
    sessionToken: access.sessionToken || undefined,
    validateCerts: access.validateCerts !== false,
    caBundle: access.caBundle || env.AWS_CA_BUNDLE || undefined,
  }
}

/** Real credentials are dropped too: resolving a profile can itself call AWS. */
const confine = ({ region = 'us-east-1' }: Access, endpoint: string): Access => ({
  region,
  endpoint,
  accessKey: 'SANDBOX',
  secretKey: 'not-a-real-secret-key',
})
