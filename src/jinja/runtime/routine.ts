import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Value } from '../../core/value.ts'
import { PyObject } from '../../python/objects.ts'
import type { Site } from './frame.ts'
import type { Plugins } from './plugins.ts'

export interface Call {
  /** What is being called, for errors. */
  readonly name: string
  readonly args: readonly Value[]
  readonly kwargs: ReadonlyMap<string, Value>
  readonly site: Site
}

/** A filter, test or method: it takes its input, and the arguments of the call. */
export type Routine<Input = Value, Result = Value> = (input: Input, call: Call) => Result

export type Routines<Input = Value> = Readonly<Record<string, Routine<Input>>>

/** The filters, tests and lookups that a template can name, without their collections. */
export interface Library {
  readonly filters: ReadonlyMap<string, Routine>
  readonly tests: ReadonlyMap<string, Routine>
  readonly lookups: ReadonlyMap<string, Routine<Value[], Value[]>>
  readonly plugins?: Plugins | undefined
}

type Parameter<Name> = Name extends `**${string}`
  ? Map<string, Value>
  : Name extends `*${string}`
    ? Value[]
    : Name extends `${string}?`
      ? Value | undefined
      : Value

type Parameters<Names> = Names extends `${infer First} ${infer Rest}`
  ? [Parameter<First>, ...Parameters<Rest>]
  : Names extends ''
    ? []
    : [Parameter<Names>]

/**
 * Declares a routine's parameters, as in `old new count?`, with `*rest` and `**options` as in Python.
 * The body is given the input, each parameter however it was passed, and last the call.
 */
export function takes<Names extends string, Input = Value, Result = Value>(
  names: Names,
  body: (input: Input, ...rest: [...Parameters<Names>, Call]) => Result,
): Routine<Input, Result> {
  const declared = names === '' ? [] : names.split(' ')
  return (input, call) => body(input, ...([...bind(declared, call), call] as [...Parameters<Names>, Call]))
}

/** A routine without parameters. */
export const bare = <Input = Value>(body: (input: Input, call: Call) => Value): Routine<Input> => takes('', body)

function bind(declared: readonly string[], { name: callee, args, kwargs }: Call): unknown[] {
  const unused = new Map(kwargs)
  let taken = 0
  const bound = declared.map((parameter) => {
    if (parameter.startsWith('**')) return unused
    if (parameter.startsWith('*')) {
      const rest = args.slice(taken)
      taken = args.length
      return rest
    }
    const optional = parameter.endsWith('?')
    const name = optional ? parameter.slice(0, -1) : parameter
    if (taken < args.length && unused.has(name)) throw new MusterError(`${callee} was given "${name}" twice`)
    const value = taken < args.length ? args[taken++] : unused.get(name)
    unused.delete(name)
    if (value === undefined && !optional) throw new MusterError(`${callee} needs the argument "${name}"`)
    return value
  })
  if (taken < args.length) throw new MusterError(`${callee} was given too many arguments`, { hint: usage(declared) })
  const [unknown] = unused.keys()
  if (unknown === undefined || declared.at(-1)?.startsWith('**')) return bound
  throw new MusterError(`${callee} has no argument "${unknown}"`, {
    hint: didYouMean(unknown, plainNames(declared)) ?? usage(declared),
  })
}

const plainNames = (declared: readonly string[]) => declared.map((name) => name.replace('?', ''))
const usage = (declared: readonly string[]) => `It takes ${plainNames(declared).join(', ') || 'none'}.`

/** A function, bound method or macro. Nothing else can be called, so no template reaches JavaScript. */
export class Callable extends PyObject {
  readonly typeName: string = 'function'
  readonly name: string
  readonly call: (call: Call) => Value
  /** Other callables are not run with an undefined argument: their result is then undefined too. */
  readonly acceptsUndefined: boolean

  constructor(name: string, call: (call: Call) => Value, acceptsUndefined = false) {
    super()
    this.name = name
    this.call = call
    this.acceptsUndefined = acceptsUndefined
  }

  notCalled(): MusterError {
    return new MusterError(`${this.name} is a function, not a value`, {
      hint: `Call it with ${this.name}(). For a key of that name, write ['${this.name}'].`,
    })
  }

  toString(): string {
    throw this.notCalled()
  }
}

/** An object that is only its attributes, such as a namespace or an imported template. */
export class Attributes extends PyObject {
  readonly typeName: string
  readonly #read: (name: string) => Value | undefined

  constructor(typeName: string, read: (name: string) => Value | undefined) {
    super()
    this.typeName = typeName
    this.#read = read
  }

  override attribute(name: string): Value | undefined {
    return this.#read(name)
  }

  toString(): string {
    return `<${this.typeName}>`
  }
}
