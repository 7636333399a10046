import { readFileSync } from 'node:fs'
import { MusterError, messageOf } from '../../core/errors.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import type { Action } from '../actions.ts'
import { Ec2Error, NoAnswer } from './errors.ts'

/** What a task says about how to reach AWS. The rest comes from the SDK's usual chain. */
export interface Access {
  readonly region?: string | undefined
  readonly profile?: string | undefined
  readonly endpoint?: string | undefined
  readonly accessKey?: string | undefined
  readonly secretKey?: string | undefined
  readonly sessionToken?: string | undefined
  readonly validateCerts?: boolean | undefined
  readonly caBundle?: string | undefined
}

/** Makes one attempt at a call. */
export interface Client {
  readonly region: string
  /** None for AWS itself. */
  readonly endpoint: string | undefined
  send(action: Action, input: object, signal: AbortSignal | undefined, timeoutMs: number): Promise<unknown>
}

export class NoRegion extends MusterError {}

const CONNECT_MS = 4000

export async function openClient(access: Access): Promise<Client> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'
  const sdk = await import('../ec2/sdk.ts')
  const config = configure(access)
  const ec2 = new sdk.EC2Client(config)
  const region = await ec2.config.region().catch((cause: unknown) => {
    if (access.region) throw new MusterError(`"${access.region}" is not the name of an AWS region`, { cause })
    throw new NoRegion('no AWS region is set', { hint: 'Give the task a region, or set AWS_REGION.', cause })
  })
  await ec2.config.credentials().catch((cause: unknown) => {
    throw noCredentials(access, cause)
  })
  const endpoint = access.endpoint ?? (await ec2.config.serviceConfiguredEndpoint?.())
  if (endpoint !== undefined && !/^https?:\/\/./.test(URL.canParse(endpoint) ? endpoint : '')) {
    throw new MusterError(`the AWS endpoint "${endpoint}" is not an http or https URL`)
  }
  // A stand-in for EC2 must never lead to a call to the real STS.
  const sts = new sdk.STSClient({ ...config, region, endpoint, credentials: ec2.config.credentials })

  return {
    region,
    endpoint,
    async send(action, input, signal, timeoutMs) {
      // actions.ts ties each action to its input and output; here they are all alike.
      const Command = sdk[`${action}Command`] as unknown as new (input: object) => never
      const client = (action === 'GetCallerIdentity' ? sts : ec2) as typeof ec2
      const deadline = AbortSignal.timeout(timeoutMs)
      try {
        return await client.send(new Command(input), {
          abortSignal: AbortSignal.any([deadline, ...(signal ? [signal] : [])]),
        })
      } catch (error) {
        signal?.throwIfAborted()
        throw translate(
          deadline.aborted ? deadline.reason : error,
          action,
          endpoint ?? `https://ec2.${region}.amazonaws.com`,
        )
      }
    },
  }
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

function translate(error: unknown, action: Action, endpoint: string): MusterError {
  const { $fault, $metadata } = (error ?? {}) as { $fault?: string; $metadata?: { httpStatusCode?: number } }
  const status = $metadata?.httpStatusCode
  if (!(error instanceof Error) || status === undefined || status === 200) return new NoAnswer(endpoint, error)
  if ($fault && error.name !== 'Unknown') return new Ec2Error(action, error.name, error.message.trim(), status)
  return new Ec2Error(action, `HTTP ${status}`, `${endpoint} did not answer as EC2 does`, status)
}
