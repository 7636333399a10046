// How a service's calls are declared. A call that is not declared does not compile.

/**
 * What a call does, and so whether `plan` may make it and whether it is sent again when its reply is lost.
 * - `read` changes nothing.
 * - `repeatable` has the same outcome however often it is sent.
 * - `token` takes a client token, which stays the same across attempts.
 * - `once` would make two, or be refused for what it made the first time. The caller must look before it tries again.
 */
export type Effect = 'read' | 'repeatable' | 'token' | 'once'

interface SdkCommand {
  readonly input: object
  resolveMiddleware(...args: never[]): (...args: never[]) => Promise<{ output: object }>
}
type CommandClass = new (input: never) => SdkCommand

interface Call<C extends CommandClass> {
  readonly Command: C
  readonly effect: Effect
  /** For a `once` call that some inputs make safe to send again. */
  isRepeatable?(input: InstanceType<C>['input']): boolean
}

export interface Action<C extends CommandClass = CommandClass> extends Call<C> {
  /** The statement of the manual's IAM policy that allows it. None if it needs no permission. */
  readonly statement: string | undefined
}

export type Actions = Readonly<Record<string, Action>>
export type Input<A extends Action> = InstanceType<A['Command']>['input']
export type Output<A extends Action> = Awaited<
  ReturnType<ReturnType<InstanceType<A['Command']>['resolveMiddleware']>>
>['output']

const withEffect =
  (effect: Effect) =>
  <C extends CommandClass>(Command: C, more: Pick<Call<C>, 'isRepeatable'> = {}): Call<C> => ({
    Command,
    effect,
    ...more,
  })

export const read = withEffect('read')
export const repeatable = withEffect('repeatable')
export const token = withEffect('token')
export const once = withEffect('once')

/** The calls that one statement of the policy allows, by the names that IAM has for them. */
export function statement<T extends Record<string, Call<CommandClass>>>(sid: string | undefined, calls: T) {
  const actions = Object.entries(calls).map(([name, call]) => [name, { ...call, statement: sid }])
  return Object.fromEntries(actions) as { readonly [Name in keyof T]: Action<T[Name]['Command']> }
}
