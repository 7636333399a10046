import type { Account } from './accounts.ts'
import type { ApiError } from './api-error.ts'

export interface HttpRequest {
  readonly method: string
  readonly url: string
  readonly body: string
  /** Where a JSON protocol names the call. */
  readonly target?: string | undefined
}

export interface Received {
  readonly action: string
  readonly parameters: URLSearchParams
  /** Why the request could not be read. */
  readonly unreadable?: ApiError
}

export interface Reply {
  readonly status: number
  readonly headers?: Readonly<Record<string, string>>
  readonly body: string
}

/** One of AWS's APIs: its protocol, its calls, and its words for the faults that all of them have. */
export interface Service {
  /** As in a signature and in a policy. */
  readonly name: string
  /** All regions of an account share its resources and its request buckets. */
  readonly global: boolean
  /** XML by default. */
  readonly contentType?: string
  read(request: HttpRequest): Received
  knows(action: string): boolean
  /** Only for an action that it knows. */
  carryOut(received: Received, account: Account, region: string): Reply
  encodeError(error: ApiError): string
  readonly codes: { readonly denied: string; readonly serverError: string }
  throttled(): ApiError
}
