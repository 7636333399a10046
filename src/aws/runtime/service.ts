import type { Actions } from './actions.ts'
import type { Credentials } from './credentials.ts'
import type { AwsError } from './errors.ts'
import type { Rate } from './tuning.ts'

/** The little that muster uses of an SDK client. */
export interface SdkClient {
  readonly config: {
    region(): Promise<string>
    credentials: Credentials
    serviceConfiguredEndpoint?(): Promise<string | undefined>
  }
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>
}

export interface Sdk<A extends Actions> {
  readonly Client: new (config: never) => SdkClient
  readonly actions: A
}

/** What this run has made, of which AWS may not know everywhere yet. */
export interface Novelties {
  /** In the region of the call, by id or name. */
  readonly created: ReadonlySet<string>
  /** IAM's roles and instance profiles, by name. */
  readonly newInIam: ReadonlySet<string>
}

/** One of AWS's APIs, and all that is particular to calling it. */
export interface Service<A extends Actions = Actions> {
  /** As AWS writes it, such as `Route 53`. */
  readonly name: string
  /** As in its host name and its IAM permissions, such as `route53`. */
  readonly prefix: string
  /** What a global service holds is the same from every region. */
  readonly scope: 'regional' | 'global'
  /** The region to call, for a service that has an endpoint in only a few. */
  servedFrom?(region: string): string
  /** muster does without its answers, so no call is tried again. */
  readonly isOptional?: boolean
  /** Its `actions.ts`, which the build makes a bundle of its own. */
  load(): Promise<Sdk<A>>
  /** AWS's request limit for an action. Those with the same `bucket` share one. */
  limitOf(action: string): Rate & { readonly bucket: string }
  /** Inputs that are each small enough for one call, and together list the same. */
  split?(input: object): object[]
  /** What to add to a listing's input for the page after this one. */
  nextPage(page: object): object | undefined
  /** For how many lags a refused call is tried again, because the refusal comes of AWS catching up. */
  lagsToOutwait(error: AwsError, novelties: Novelties): number
  /** The codes that say a resource is not there. One that starts with `*` matches an ending. */
  readonly goneCodes: readonly string[]
  /** The codes that say a resource cannot be deleted yet. */
  readonly busyCodes: readonly string[]
}
