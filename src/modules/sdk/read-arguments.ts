import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Dict, Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import type { Arguments, Param, Params } from './params.ts'

/** Names the parameter at fault, so that the engine can point at it in the file. */
export class ParameterError extends MusterError {
  readonly parameter: string

  constructor(parameter: string, message: string, hint?: string) {
    super(message, { hint })
    this.parameter = parameter
  }
}

const spellingsOf = new WeakMap<Params, ReadonlyMap<string, string>>()

/** Every name and alias, each leading to the parameter's own name. */
export function spellings(params: Params): ReadonlyMap<string, string> {
  const known =
    spellingsOf.get(params) ??
    new Map(
      Object.entries(params).flatMap(([name, { declaration }]) =>
        [name, ...(declaration.aliases ?? [])].map((spelling) => [spelling, name] as const),
      ),
    )
  spellingsOf.set(params, known)
  return known
}

export function unknownParameter(params: Params, given: string, within?: string): ParameterError {
  const taken = Object.keys(params).filter((name) => !params[name]?.declaration.refusal)
  const hint = didYouMean(given, spellings(params).keys()) ?? `The parameters are: ${taken.join(', ') || 'none'}.`
  return new ParameterError(within ?? given, `unknown parameter "${given}"${within ? ` in ${within}` : ''}`, hint)
}

export function readArgument<T>(param: Param<T>, value: Value, name: string): T {
  const { secret, oldChoices = {} } = param.declaration
  if (secret) keepSecret(toText(value))
  const old = typeof value === 'string' && Object.hasOwn(oldChoices, value)
  return param.read(old ? (oldChoices[value] ?? value) : value, name)
}

/** Checks and converts a task's arguments. `within` names the parameter that holds a nested dictionary. */
export function readArguments<P extends Params>(params: P, given: Dict, within?: string): Arguments<P> {
  const known = spellings(params)
  const values = new Map<string, Value>()
  for (const [key, value] of given) {
    const name = known.get(toText(key))
    if (name === undefined) throw unknownParameter(params, toText(key), within)
    if (value !== null) values.set(name, value)
  }
  const read: Record<string, unknown> = {}
  for (const [name, param] of Object.entries(params)) {
    const value = values.get(name)
    const label = within ? `${within}.${name}` : name
    if (value === undefined && param.declaration.required) {
      throw new ParameterError(label, `missing required arguments: ${label}`)
    }
    read[name] = value === undefined ? param.declaration.default : readArgument(param, value, label)
  }
  return read as Arguments<P>
}

/** Fails if more than one of the named parameters was given. */
export function atMostOne<A extends object>(args: A, ...names: (keyof A & string)[]): void {
  const given = names.filter((name) => args[name] !== undefined)
  if (given[1]) throw new ParameterError(given[1], `parameters are mutually exclusive: ${given.join('|')}`)
}

/** For an open-ended module: its declared arguments, and all the others as they came. */
export function splitArguments<P extends Params>(params: P, given: Dict): { args: Arguments<P>; others: Dict } {
  const declared: Dict = new Map()
  const others: Dict = new Map()
  for (const [key, value] of given) (spellings(params).has(toText(key)) ? declared : others).set(key, value)
  return { args: readArguments(params, declared), others }
}
