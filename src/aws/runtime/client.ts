import { MusterError } from '../../core/errors.ts'
import type { Prompter } from '../../core/prompt.ts'
import { loadSts, stsService } from '../sts/service.ts'
import type { Access } from './access.ts'
import type { Action } from './actions.ts'
import { askForMfaCode, type Credentials, chooseCredentials, type Sources } from './credentials.ts'
import { type Attempt, AwsError, NoAnswer } from './errors.ts'
import type { SdkClient, Service } from './service.ts'
import { transportFor } from './transport.ts'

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

/** What a command's clients have in common. */
export interface Surroundings {
  readonly env: NodeJS.ProcessEnv
  readonly prompter?: Prompter | undefined
  /** A command logs in once, however many regions and runs it has, since an MFA code is good only once. */
  readonly logins: Map<string, Promise<Credentials>>
  warn(message: string): void
}

/** The SDK would print its own advice on the console. */
const SILENT = { debug() {}, info() {}, warn() {}, error() {} }

/** The first service's client finds the region and the credentials, which the others then share. */
export async function openClient(access: Access, first: Service, surroundings: Surroundings): Promise<Client> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'
  const { env, prompter, logins, warn } = surroundings
  const requestHandler = await transportFor(access, env)
  const config = {
    ...{ region: access.region, profile: access.profile, endpoint: access.endpoint, requestHandler },
    // For the clients by which the SDK gets credentials from SSO and STS.
    clientConfig: { requestHandler },
    // The default, `auto` in some profiles, would ask the instance metadata service.
    defaultsMode: 'standard' as const,
    // Whether a call is safe to repeat is decided in retry.ts.
    maxAttempts: 1,
  }
  const mfaCodeProvider = (device: string) => askForMfaCode(prompter, device)
  const found = (await sdkClient(first, { ...config, mfaCodeProvider, logger: SILENT })).config
  const region = await found.region().catch((cause: unknown) => {
    if (access.region) throw new MusterError(`"${access.region}" is not the name of an AWS region`, { cause })
    throw new NoRegion('no AWS region is set', { hint: 'Give the task a region, or set AWS_REGION.', cause })
  })
  const endpoint = requireUrl(access.endpoint ?? (await found.serviceConfiguredEndpoint?.()))
  const clientWith = (credentials: Credentials) =>
    signingClient({ ...access, region, endpoint }, { ...config, credentials })
  const sources: Sources = {
    warn,
    usual: found.credentials,
    ofProfile: async () => (await loadSts()).fromIni({ ...config, parentClientConfig: { region } }),
    async accountOf(credentials) {
      const { Command } = (await loadSts()).actions.GetCallerIdentity
      const request = { service: stsService, action: 'GetCallerIdentity', Command, input: {} }
      return ((await clientWith(credentials).send(request, undefined, IDENTITY_MS)) as { Account: string }).Account
    },
  }
  const key = JSON.stringify([access.profile, access.accessKey, access.secretKey, access.sessionToken])
  const login = logins.get(key) ?? chooseCredentials(access, sources)
  logins.set(key, login)
  return clientWith(await login)
}

const IDENTITY_MS = 10_000

function signingClient(access: Access & { readonly region: string }, config: object): Client {
  const { region, endpoint } = access
  const clients = new Map<Service, Promise<SdkClient>>()

  return {
    region,
    endpoint,
    async send(request, signal, timeoutMs) {
      const { service, Command, input } = request
      const url = requireUrl(endpointOf(service, access))
      const opening =
        clients.get(service) ??
        sdkClient(service, { ...config, region: service.servedFrom?.(region) ?? region, endpoint: url })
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
        if (error instanceof MusterError) throw error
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
  const served =
    /[/.](ec2|iam|route53|sts|elasticloadbalancing|ssm|secretsmanager)(-fips)?\.([\w.-]+\.)?(amazonaws\.com(\.cn)?|api\.aws)\/?$/.exec(
      endpoint ?? '',
    )
  return own ?? (served && served[1] !== prefix ? undefined : endpoint)
}

function requireUrl(endpoint: string | undefined): string | undefined {
  if (endpoint === undefined || (URL.canParse(endpoint) && /^https?:\/\/./.test(endpoint))) return endpoint
  throw new MusterError(`the AWS endpoint "${endpoint}" is not an http or https URL`)
}

function translate(error: unknown, attempt: Attempt, endpoint: string): MusterError {
  const { $fault, $metadata, Code } = (error ?? {}) as SdkError
  const status = $metadata?.httpStatusCode
  if (!(error instanceof Error) || status === undefined || status === 200) return new NoAnswer(attempt, endpoint, error)
  if ($fault && error.name !== 'Unknown') {
    // Where the words name what was denied, the page of code after them adds nothing.
    const reason = error.message.replace(/(?<=to perform: .*) Encoded authorization failure message: \S+/s, '')
    return new AwsError(attempt, Code ?? error.name, reason.trim(), status)
  }
  return new AwsError(attempt, `HTTP ${status}`, `${endpoint} did not answer as ${attempt.service.name} does`, status)
}

interface SdkError {
  readonly $fault?: string
  readonly $metadata?: { readonly httpStatusCode?: number }
  /** As it was sent. The SDK's names for IAM's errors differ from those. */
  readonly Code?: string
}
