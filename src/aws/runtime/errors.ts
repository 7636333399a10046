import { codeOf, MusterError, messageOf, TaskFailure } from '../../core/errors.ts'

/** EC2 answered, and said no. */
export class Ec2Error extends TaskFailure {
  readonly code: string
  /** EC2's own words. */
  readonly reason: string
  readonly status: number

  constructor(action: string, code: string, reason: string, status: number) {
    super(
      `${action} failed: ${reason} (${code})`,
      { error: { code, message: reason } },
      { hint: hintFor(action, code) },
    )
    this.code = code
    this.reason = reason
    this.status = status
  }
}

/** No answer came. Unless the connection was never made, the call may have been carried out. */
export class NoAnswer extends MusterError {
  readonly sent: boolean
  readonly timedOut: boolean

  constructor(endpoint: string, cause: unknown) {
    const timedOut = cause instanceof Error && cause.name === 'TimeoutError' && codeOf(cause) !== 'ECONNRESET'
    const neverSent = NEVER_SENT.get(codeOf(cause) ?? '')
    const why = neverSent ?? (timedOut ? 'it did not answer in time' : messageOf(cause).split('\n')[0] || codeOf(cause))
    const hint = 'Check the network, the region, and AWS_ENDPOINT_URL or endpoint_url if one is set.'
    super(`cannot reach EC2 at ${endpoint}: ${why}`, { hint, cause })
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

/** Whether EC2 refused with one of these codes. A code that starts with a dot matches an ending, as `.NotFound` does. */
export function refusedWith(error: unknown, ...codes: string[]): boolean {
  return (
    error instanceof Ec2Error &&
    codes.some((code) => (code.startsWith('.') ? error.code.endsWith(code) : error.code === code))
  )
}

/** For `.catch()`: these refusals mean that there is nothing to do. */
export const ignoring =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!refusedWith(error, ...codes)) throw error
  }

export const isThrottle = (error: unknown): boolean =>
  refusedWith(error, 'RequestLimitExceeded', 'Throttling', 'ThrottlingException', 'EC2ThrottledException')

/** Whether the call may have been carried out even though it failed. A lack of capacity also comes as HTTP 500. */
export function isInDoubt(error: unknown): boolean {
  if (error instanceof NoAnswer) return error.sent
  return error instanceof Ec2Error && error.status >= 500 && !isThrottle(error) && !/Capacity$/.test(error.code)
}

function hintFor(action: string, code: string): string | undefined {
  if (/^(AuthFailure|InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken|RequestExpired)$/.test(code)) {
    return 'AWS did not accept the credentials. Check that they are current, and that the region is enabled for the account.'
  }
  if (code === 'UnauthorizedOperation') {
    return `The credentials need the permission ec2:${action}. The whole policy is in muster's docs/iam.md.`
  }
  if (/Capacity$/.test(code)) return 'Try again later, or choose another instance type or zone.'
  if (/(?<!Request|Filter)(Limit|Count)Exceeded$/.test(code)) {
    return 'The account has reached a quota. Remove what is not needed, or ask for more in Service Quotas.'
  }
  return undefined
}
