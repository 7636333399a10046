type Types<Sdk, Action extends string> = Sdk[`${Action}Command` & keyof Sdk] extends abstract new (
  input: never,
) => {
  input: infer Request
  middlewareStack: { resolve(next: never, context: never): (...args: never) => infer Result }
}
  ? { request: Request; reply: Awaited<Result> extends { output: infer Reply } ? Omit<Reply, '$metadata'> : never }
  : never

export type RequestOf<Sdk, Action extends string> = Types<Sdk, Action>['request']

/** A handler checks all that can fail before it changes anything, as a refused call has no effect. */
export type HandlersOf<Sdk, Action extends string, Scope> = {
  // biome-ignore lint/suspicious/noConfusingVoidType: many calls have no reply
  readonly [A in Action]?: (scope: Scope, request: RequestOf<Sdk, A>) => Types<Sdk, A>['reply'] | void
}

/** For calling a handler by name: its request was decoded by the same SDK model that gives the handler its type. */
export type AnyHandler<Scope> = (scope: Scope, request: unknown) => Record<string, unknown> | undefined
