import { codeOf, MusterError, messageOf, TaskFailure } from '../../core/errors.ts'

/** The call that failed. */
export interface Attempt {
  readonly service: { readonly name: string; readonly prefix: string }
  readonly action: string
}

const EXPIRED = /^(ExpiredToken(Exception)?|RequestExpired)$/

/** AWS answered, and said no. */
export class AwsError extends TaskFailure {
  readonly action: string
  readonly code: string
  /** AWS's own words. */
  readonly reason: string
  readonly status: number

  constructor(attempt: Attempt, code: string, reason: string, status: number) {
    super(
      `${EXPIRED.test(code) ? 'the AWS credentials have expired, so ' : ''}${attempt.action} failed: ${reason} (${code})`,
      { error: { code, message: reason } },
      { hint: hintFor(attempt, code, reason) },
    )
    this.action = attempt.action
    this.code = code
    this.reason = reason
    this.status = status
  }
}

/** The proxy did not open a tunnel, so nothing was sent. */
export class ProxyFailure extends Error {}

/** No answer came. Unless the connection was never made, the call may have been carried out. */
export class NoAnswer extends MusterError {
  readonly sent: boolean
  readonly timedOut: boolean

  constructor({ service }: Attempt, endpoint: string, cause: unknown) {
    const timedOut = cause instanceof Error && cause.name === 'TimeoutError' && codeOf(cause) !== 'ECONNRESET'
    const isUntrusted = /CERT|SIGNATURE/.test(codeOf(cause) ?? '')
    const neverSent =
      isUntrusted || cause instanceof ProxyFailure ? messageOf(cause) : NEVER_SENT.get(codeOf(cause) ?? '')
    const why = neverSent ?? (timedOut ? 'it did not answer in time' : messageOf(cause).split('\n')[0] || codeOf(cause))
    const hint = isUntrusted
      ? "If a proxy signs its own certificates, name its authority's file with AWS_CA_BUNDLE."
      : 'Check the network and the region, and HTTPS_PROXY, AWS_ENDPOINT_URL or endpoint_url if one is set.'
    super(`cannot reach ${service.name} at ${endpoint}: ${why}`, { hint, cause })
    this.sent = neverSent === undefined
    this.timedOut = timedOut
  }
}

const NEVER_SENT = new Map([
  ['ECONNREFUSED', 'the connection was refused'],
  ['ENOTFOUND', 'no such host'],
  ['EAI_AGAIN', 'its name could not be looked up'],
  ['EHOSTUNREACH', 'no route to it'],
  ['ENETUNREACH', 'no route to it'],
])

/** Whether AWS refused with one of these codes. `.NotFound` and `*NotFound` match endings, with the dot or with anything. */
export function refusedWith(error: unknown, ...codes: string[]): boolean {
  return (
    error instanceof AwsError &&
    codes.some((code) => (/^[.*]/.test(code) ? error.code.endsWith(code.replace('*', '')) : error.code === code))
  )
}

/** For `.catch()`: these refusals mean that there is nothing to do. */
export const ignoring =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!refusedWith(error, ...codes)) throw error
  }

const THROTTLED = ['RequestLimitExceeded', 'Throttling', '*ThrottlingException', 'EC2ThrottledException']
const DENIED = ['UnauthorizedOperation', 'AccessDenied', 'AccessDeniedException']

export const isThrottle = (error: unknown): boolean => refusedWith(error, ...THROTTLED)

export const isDenial = (error: unknown): boolean => refusedWith(error, ...DENIED)

/** For `.catch()` on a look-up that muster can do without, if the credentials may not make it or a stand-in lacks it. */
export const unlessDenied = ignoring(...DENIED, 'InvalidAction')

/** Whether the call may have been carried out even though it failed. A lack of capacity also comes as HTTP 500. */
export function isInDoubt(error: unknown): boolean {
  if (error instanceof NoAnswer) return error.sent
  return error instanceof AwsError && error.status >= 500 && !isThrottle(error) && !/Capacity$/.test(error.code)
}

export const NO_DEFAULT_VPC =
  'The region has no default VPC. Name a subnet or a VPC, or make one with "aws ec2 create-default-vpc".'

function hintFor({ service, action }: Attempt, code: string, reason: string): string | undefined {
  // EC2 says RequestExpired of both.
  if (EXPIRED.test(code)) return "Renew them and repeat the command. If they are new, this machine's clock is wrong."
  if (code === 'VPCIdNotSpecified') return NO_DEFAULT_VPC
  if (/^(AuthFailure|InvalidClientTokenId|SignatureDoesNotMatch)$/.test(code)) {
    return 'AWS did not accept the credentials. Check that they are current, and that the region is enabled for the account.'
  }
  if (DENIED.includes(code)) {
    const permission = /not authorized to perform: ([\w-]+:\w+)/.exec(reason)?.[1] ?? `${service.prefix}:${action}`
    return `The credentials need the permission ${permission}. The whole policy is in muster's docs/iam.md.`
  }
  if (/Capacity$/.test(code)) return 'Try again later, or choose another instance type or zone.'
  if (/(?<!Request|Filter)(Limit|Count)Exceeded$/.test(code)) {
    return 'The account has reached a quota. Remove what is not needed, or ask for more in Service Quotas.'
  }
  return undefined
}
