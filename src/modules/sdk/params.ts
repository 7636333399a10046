import { asBoolean, asNumber, type Dict, type Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { parseDictText } from './dict-text.ts'
import { ParameterError, readArguments, splitArguments } from './read-arguments.ts'

/** What the reference, the editor schema and `muster check` know of a parameter. */
export interface Declaration {
  readonly type: 'text' | 'path' | 'boolean' | 'integer' | 'number' | 'list' | 'dictionary' | 'any'
  readonly description?: string
  readonly required?: boolean
  readonly default?: unknown
  readonly aliases?: readonly string[]
  readonly choices?: readonly string[]
  /** Old spellings of choices, such as `installed` for `present`. */
  readonly oldChoices?: Readonly<Record<string, string>>
  readonly secret?: boolean
  /** A count or a size, which may not be the 0 that the `int` filter makes of what is no number. */
  readonly strict?: boolean
  /** Why muster does not take this parameter of Ansible's. */
  readonly refusal?: string
  readonly item?: Param<unknown>
  readonly fields?: Params
  /** It takes keys beyond its `fields`. */
  readonly openEnded?: boolean
}

/** One declaration gives a parameter's type, its validation and its documentation. */
export class Param<T> {
  readonly declaration: Declaration
  /** Reads a value that was given and is not null. `name` is for error messages. */
  readonly read: (value: Value, name: string) => T

  constructor(declaration: Declaration, read: (value: Value, name: string) => T) {
    this.declaration = declaration
    this.read = read
  }

  required(): Param<Exclude<T, undefined>> {
    return this.#with({ required: true }) as Param<Exclude<T, undefined>>
  }

  default(value: Exclude<T, undefined>): Param<Exclude<T, undefined>> {
    return this.#with({ default: value }) as Param<Exclude<T, undefined>>
  }

  aliases(...aliases: string[]): Param<T> {
    return this.#with({ aliases })
  }

  oldChoices(oldChoices: Record<string, Extract<T, string>>): Param<T> {
    return this.#with({ oldChoices })
  }

  /** Its value is masked in all output. */
  secret(): Param<T> {
    return this.#with({ secret: true })
  }

  strict(): Param<T> {
    return this.#with({ strict: true })
  }

  describe(description: string): Param<T> {
    return this.#with({ description })
  }

  /** Empty text counts as not given, for a parameter that roles fill with `default('')`. */
  unsetIfEmpty(): Param<T | undefined> {
    return new Param(this.declaration, (value, name) => (value === '' ? undefined : this.read(value, name)))
  }

  /** Parses further. `convert` may throw a `MusterError` that says what is wrong with the value. */
  map<U>(convert: (value: Exclude<T, undefined>, name: string) => U): Param<U | Extract<T, undefined>> {
    return new Param(this.declaration, (value, name) => convert(this.read(value, name) as Exclude<T, undefined>, name))
  }

  #with(more: Partial<Declaration>): Param<T> {
    return new Param({ ...this.declaration, ...more }, this.read)
  }
}

export type Params = Readonly<Record<string, Param<unknown>>>
export type Arguments<P extends Params> = { readonly [K in keyof P]: P[K] extends Param<infer T> ? T : never }

function optional<T>(declaration: Declaration, wanted: string, read: (value: Value, name: string) => T | undefined) {
  return new Param<T | undefined>(declaration, (value, name) => {
    const parsed = read(value, name)
    if (parsed === undefined) throw new ParameterError(name, `${name} must be ${wanted}, not ${shown(value)}`)
    return parsed
  })
}

const shown = (value: Value) => (typeof value === 'string' ? JSON.stringify(value) : toText(value))

export const text = () => optional({ type: 'text' }, 'text', toText)

/** Text that names a file. A module gives it to the host through `hostPath`. */
export const path = () => optional({ type: 'path' }, 'a path', toText)

export const boolean = () => optional({ type: 'boolean' }, 'true or false', asBoolean)

export const number = () => optional({ type: 'number' }, 'a number', asNumber)

export const integer = () =>
  optional({ type: 'integer' }, 'a whole number', (value) => {
    const parsed = asNumber(value)
    return Number.isInteger(parsed) ? parsed : undefined
  })

export const anything = () => optional<Value>({ type: 'any' }, 'a value', (value) => value)

export const dictionary = () =>
  optional<Dict>({ type: 'dictionary' }, 'a dictionary', (value) => {
    if (typeof value === 'string') return parseDictText(value)
    return value instanceof Map ? value : undefined
  })

export function oneOf<const C extends string>(...choices: C[]) {
  return optional({ type: 'text', choices }, `one of ${choices.join(', ')}`, (value) => {
    // YAML turns a bare `yes` into a boolean, even where it is the name of a choice. In key=value form it is text.
    if (typeof value === 'boolean' || value === 'True' || value === 'False') {
      return choices.find((choice) => asBoolean(choice) === asBoolean(value))
    }
    return choices.find((choice) => choice === toText(value))
  })
}

/** A list. One value stands for a list of one, and text is split at its commas. */
export function listOf<T>(item: Param<T>) {
  return optional({ type: 'list', item }, 'a list', (value, name) => {
    const items = typeof value === 'string' ? value.split(',').filter(() => value !== '') : [value].flat()
    return items.map((each) => item.read(each, name) as Exclude<T, undefined>)
  })
}

/** A dictionary with declared keys. */
export function record<P extends Params>(fields: P) {
  return optional({ type: 'dictionary', fields }, 'a dictionary', (value, name) => {
    const dict = typeof value === 'string' ? parseDictText(value) : value
    return dict instanceof Map ? readArguments(fields, dict, name) : undefined
  })
}

/** A dictionary with declared keys, whose other keys are handed over as they came. */
export function openRecord<P extends Params>(fields: P) {
  const { read } = dictionary().map((given) => splitArguments(fields, given))
  return new Param({ type: 'dictionary', fields, openEnded: true }, read)
}

const isEmpty = (value: Value) => ['', '[]', '{}'].includes(toText(value))

/**
 * A parameter of Ansible's that muster does not honour. Roles pass every parameter, so it still takes an empty value,
 * and the `harmless` ones, which ask for what muster does anyway.
 */
export function refused(refusal: string, ...harmless: (string | number | boolean)[]) {
  return new Param<undefined>({ type: 'any', refusal }, (value, name) => {
    const same = (other: string | number | boolean) =>
      typeof other === 'boolean'
        ? asBoolean(value) === other
        : toText(value).toLowerCase() === String(other).toLowerCase()
    if (isEmpty(value) || harmless.some(same)) return undefined
    throw new ParameterError(name, `muster does not support the parameter ${name}`, refusal)
  })
}
