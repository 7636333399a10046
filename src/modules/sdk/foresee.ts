import type { Value } from '../../core/value.ts'
import type { Host } from './host.ts'
import { type Look, scriptLook } from './looks.ts'
import type { ComingCall } from './module.ts'
import type { Arguments, Params } from './params.ts'
import { ParameterError, readArgument } from './read-arguments.ts'

/** Works an argument out only if it is read, so one that is not known yet, or is costly, need not stand in the way. */
function argumentsOnDemand<P extends Params>(params: P, argument: (name: string) => Value | undefined): Arguments<P> {
  function get(_: P, name: string) {
    const param = params[name]
    if (!param) return undefined
    const value = argument(name) ?? null
    if (value !== null) return readArgument(param, value, name)
    if (param.declaration.required) throw new ParameterError(name, `missing required arguments: ${name}`)
    return param.declaration.default
  }
  return new Proxy(params, { get }) as unknown as Arguments<P>
}

/** The looks that `reads` starts. It is given a host that notes them and never answers. */
export function looksStartedBy<P extends Params>(
  params: P,
  reads: (host: Host, args: Arguments<P>) => unknown,
  { host: name, check, diff, signal, scope, argument }: ComingCall,
): Look[] | undefined {
  const looks: Look[] = []
  const look = (kind: Look['kind'], question: unknown) => new Promise<never>(() => looks.push({ kind, question }))
  const run: Host['run'] = (script, options) => (options ? new Promise(() => {}) : look(scriptLook, script))
  const host: Host = {
    ...{ name, check, diff, signal, scope, look, run, warn() {}, waiting() {} },
    output: (script, options) => run(script, options) as Promise<never>,
    get link(): never {
      throw new Error('a look ahead has no link of its own')
    },
  }
  // In its turn, the call meets the same error.
  Promise.resolve(reads(host, argumentsOnDemand(params, argument))).catch(() => {})
  return looks.length > 0 ? looks : undefined
}
