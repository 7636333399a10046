// Whose name the calls are made in.
import { MusterError, messageOf } from '../../core/errors.ts'
import type { Prompter } from '../../core/prompt.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import type { Access } from './access.ts'
import { AwsError } from './errors.ts'

export interface Keys {
  readonly accessKeyId: string
  readonly secretAccessKey: string
  readonly sessionToken?: string | undefined
}

/** Gives keys that are current, and renews them when it has to. */
export type Credentials = () => Promise<Keys>

export interface Sources {
  /** The SDK's usual chain. */
  readonly usual: Credentials
  /** The profile alone, which asks the user nothing and never falls back on the controller's own role. */
  ofProfile(): Promise<Credentials>
  accountOf(credentials: Credentials): Promise<string>
  warn(message: string): void
}

export async function chooseCredentials(access: Access, sources: Sources): Promise<Credentials> {
  const { profile, accessKey: accessKeyId, secretKey: secretAccessKey, sessionToken } = access
  if (Boolean(accessKeyId) !== Boolean(secretAccessKey)) {
    throw new MusterError('an AWS access key and its secret key must be given together')
  }
  if (!accessKeyId || !secretAccessKey) {
    await sources.usual().catch((cause: unknown) => {
      throw noCredentials(profile, cause)
    })
    return namingExpiry(sources.usual)
  }
  for (const secret of [secretAccessKey, sessionToken]) if (secret) keepSecret(secret)
  const keys = async () => ({ accessKeyId, secretAccessKey, sessionToken })
  return access.isAmbiguous ? keysOrProfile(keys, profile, sources) : keys
}

/** boto takes the keys and the JavaScript SDK takes the profile, so a user may expect either. */
async function keysOrProfile(keys: Credentials, name: string | undefined, sources: Sources): Promise<Credentials> {
  const profile = await sources.ofProfile()
  const found = await profile().catch(() => undefined)
  if (!found || found.accessKeyId === (await keys()).accessKeyId) return keys
  const accountOf = (credentials: Credentials) =>
    sources.accountOf(credentials).catch((error) => {
      if (!(error instanceof MusterError)) throw error
      return error instanceof AwsError && error.status < 500 && !error.code.startsWith('HTTP') ? undefined : error
    })
  const [ofKeys, ofProfile] = await Promise.all([accountOf(keys), accountOf(profile)])
  if (ofProfile === undefined) return keys
  const trouble = [ofKeys, ofProfile].find((each) => each instanceof Error)
  if (trouble) {
    sources.warn(`the profile "${name}" is used, and AWS_ACCESS_KEY_ID may be another account's: ${trouble.message}`)
  } else if (ofKeys !== undefined && ofKeys !== ofProfile) {
    const message = `AWS_ACCESS_KEY_ID leads to the account ${ofKeys}, and the profile "${name}" to a different account, ${ofProfile}`
    throw new MusterError(message, {
      hint: 'Unset the one that you do not mean: AWS_PROFILE, or the keys. Nothing was changed.',
    })
  }
  return namingExpiry(profile)
}

const namingExpiry =
  (credentials: Credentials): Credentials =>
  () =>
    credentials().catch((cause: unknown) => {
      if (cause instanceof MusterError) throw cause
      throw new MusterError(`the AWS credentials have expired, and cannot be renewed: ${messageOf(cause)}`, {
        hint: 'Log in again, as with "aws sso login", and repeat the command.',
        cause,
      })
    })

function noCredentials(profile: string | undefined, cause: unknown): MusterError {
  if (cause instanceof MusterError) return cause
  const said = /from any providers/.test(messageOf(cause)) ? '' : `: ${messageOf(cause)}`
  return new MusterError(`no AWS credentials were found${profile ? ` for the profile "${profile}"` : ''}${said}`, {
    hint: 'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. To rehearse with no account, add --sandbox.',
    cause,
  })
}

/** For a profile with `mfa_serial`. */
export async function askForMfaCode(prompter: Prompter | undefined, device: string): Promise<string> {
  if (prompter?.interactive) return (await prompter.ask(`MFA code for ${device}: `, { hidden: true })).trim()
  throw new MusterError(`the AWS profile needs an MFA code for ${device}, and there is no terminal on which to ask`, {
    hint: 'Put the role\'s keys in the environment first: eval "$(aws configure export-credentials --format env)".',
  })
}
