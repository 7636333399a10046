import type * as Sdk from '@aws-sdk/client-ec2'
import type { Region } from '../region.ts'
import type { Action } from '../wire/shape.ts'

type Types<A extends Action> = (typeof Sdk)[`${A}Command`] extends abstract new (
  input: never,
) => {
  input: infer Request
  middlewareStack: { resolve(next: never, context: never): (...args: never) => infer Result }
}
  ? { request: Request; reply: Awaited<Result> extends { output: infer Reply } ? Omit<Reply, '$metadata'> : never }
  : never

export type Request<A extends Action> = Types<A>['request']

/** A handler checks all that can fail before it changes anything, as a refused call has no effect. */
export type Handlers = {
  // biome-ignore lint/suspicious/noConfusingVoidType: many calls have no reply
  readonly [A in Action]?: (region: Region, request: Request<A>) => Types<A>['reply'] | void
}
