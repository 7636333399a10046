import { readFileSync } from 'node:fs'
import { MusterError, messageOf } from '../../core/errors.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import type { Action } from './actions.ts'
import { type Attempt, AwsError, NoAnswer } from './errors.ts'
import type { SdkClient, Service } from './service.ts'

/** What a task says about how to reach AWS. The rest comes from the SDK's usual chain. */
export interface Access {
  readonly region?: string | undefined
  readonly profile?: string | undefined
  readonly endpoint?: string | undefined
  /** Those that the environment gives for single services, by the variable's name. */
  readonly serviceEndpoints?: ReadonlyMap<string, string> | undefined
  readonly accessKey?: string | undefined
  readonly secretKey?: string | undefined
  readonly sessionToken?: string | undefined
  readonly validateCerts?: boolean | undefined
  readonly caBundle?: string | undefined
}

export interface Request extends Attempt {
  readonly service: Service
  readonly Command: Action['Command']
  readonly input: object
}

/** Makes one attempt at a call, to any service. */
export interface Client {
  readonly region: string
  /** None for AWS itself. */
  readonly endpoint: string | undefined
  send(request: Request, signal: AbortSignal | undefined, timeoutMs: number): Promise<unknown>
}

export class NoRegion extends MusterError {}

const CONNECT_MS = 4000

/** The first service's client finds the region and the credentials, which the others then share. */
export async function openClient(access: Access, first: Service): Promise<Client> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'
  const config = configure(access)
  const found = (await sdkClient(first, config)).config
  const region = await found.region().catch((cause: unknown) => {
    if (access.region) throw new MusterError(`"${access.region}" is not the name of an AWS region`, { cause })
    throw new NoRegion('no AWS region is set', { hint: 'Give the task a region, or set AWS_REGION.', cause })
  })
  await found.credentials().catch((cause: unknown) => {
    throw noCredentials(access, cause)
  })
  const endpoint = requireUrl(access.endpoint ?? (await found.serviceConfiguredEndpoint?.()))
  const clients = new Map<Service, Promise<SdkClient>>()

  return {
    region,
    endpoint,
    async send(request, signal, timeoutMs) {
      const { service, Command, input } = request
      const url = requireUrl(endpointOf(service, { ...access, endpoint }))
      const opening =
        clients.get(service) ?? sdkClient(service, { ...config, region, endpoint: url, credentials: found.credentials })
      clients.set(service, opening)
      const client = await opening
      const deadline = AbortSignal.timeout(timeoutMs)
      try {
        // actions.ts ties each action to its input and output; here they are all alike.
        return await client.send(new Command(input as never) as never, {
          abortSignal: AbortSignal.any([deadline, ...(signal ? [signal] : [])]),
        })
      } catch (error) {
        signal?.throwIfAborted()
        const host = [service.prefix, service.scope === 'regional' && region, 'amazonaws.com'].filter(Boolean).join('.')
        throw translate(deadline.aborted ? deadline.reason : error, request, url ?? `https://${host}`)
      }
    },
  }
}

const sdkClient = async (service: Service, config: object) => new (await service.load()).Client(config as never)

/** A stand-in for one service stands in for all, so that it never leads to a call to AWS. AWS's own serve only one. */
function endpointOf({ name, prefix }: Service, { endpoint, serviceEndpoints }: Access): string | undefined {
  const own = serviceEndpoints?.get(`AWS_ENDPOINT_URL_${name.toUpperCase().replaceAll(' ', '_')}`)
  const served = /[/.](ec2|iam|route53|sts)(-fips)?\.([\w.-]+\.)?(amazonaws\.com(\.cn)?|api\.aws)\/?$/.exec(
    endpoint ?? '',
  )
  return own ?? (served && served[1] !== prefix ? undefined : endpoint)
}

function requireUrl(endpoint: string | undefined): string | undefined {
  if (endpoint === undefined || (URL.canParse(endpoint) && /^https?:\/\/./.test(endpoint))) return endpoint
  throw new MusterError(`the AWS endpoint "${endpoint}" is not an http or https URL`)
}

function configure({ region, profile, endpoint, accessKey, secretKey, sessionToken, validateCerts, caBundle }: Access) {
  if (Boolean(accessKey) !== Boolean(secretKey)) {
    throw new MusterError('an AWS access key and its secret key must be given together')
  }
  for (const secret of [secretKey, sessionToken]) if (secret) keepSecret(secret)
  return {
    region,
    profile,
    endpoint,
    credentials:
      accessKey && secretKey ? { accessKeyId: accessKey, secretAccessKey: secretKey, sessionToken } : undefined,
    // The default, `auto` in some profiles, would ask the instance metadata service.
    defaultsMode: 'standard' as const,
    // Whether a call is safe to repeat is decided in retry.ts.
    maxAttempts: 1,
    requestHandler: {
      connectionTimeout: CONNECT_MS,
      httpsAgent: { rejectUnauthorized: validateCerts !== false, ca: caBundle && readBundle(caBundle) },
    },
  }
}

function readBundle(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch (cause) {
    throw new MusterError(`cannot read the CA bundle ${path}: ${messageOf(cause)}`, { cause })
  }
}

function noCredentials({ profile = process.env.AWS_PROFILE }: Access, cause: unknown): MusterError {
  const said = /from any providers/.test(messageOf(cause)) ? '' : `: ${messageOf(cause)}`
  return new MusterError(`no AWS credentials were found${profile ? ` for the profile "${profile}"` : ''}${said}`, {
    hint: 'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. To rehearse with no account, add --sandbox.',
    cause,
  })
}

function translate(error: unknown, attempt: Attempt, endpoint: string): MusterError {
  const { $fault, $metadata, Code } = (error ?? {}) as SdkError
  const status = $metadata?.httpStatusCode
  if (!(error instanceof Error) || status === undefined || status === 200) return new NoAnswer(attempt, endpoint, error)
  if ($fault && error.name !== 'Unknown') return new AwsError(attempt, Code ?? error.name, error.message.trim(), status)
  return new AwsError(attempt, `HTTP ${status}`, `${endpoint} did not answer as ${attempt.service.name} does`, status)
}

interface SdkError {
  readonly $fault?: string
  readonly $metadata?: { readonly httpStatusCode?: number }
  /** As it was sent. The SDK's names for IAM's errors differ from those. */
  readonly Code?: string
}
