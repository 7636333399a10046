import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { Param, type Params } from '../../modules/sdk/params.ts'
import { kindOf } from './values.ts'

/** What a user gives to `hostModule`. What its functions return is checked when they have run. */
export interface Declaration {
  readonly summary: string
  readonly notes?: readonly string[]
  readonly params: Params
  observe(host: object, args: object): unknown
  decide(args: object, found: unknown): unknown
}

const isText = (value: unknown) => typeof value === 'string'
const isFunction = (value: unknown) => typeof value === 'function'
export const isRecord = (value: unknown): value is Record<string, unknown> => kindOf(value) === 'an object'

type Shape = Readonly<Record<string, readonly [wanted: string, fits: (value: unknown) => boolean]>>

/** Refuses a key that the shape lacks, and a value that does not fit. */
export function checkShape(what: string, given: unknown, shape: Shape): void {
  const hint = `It takes: ${Object.keys(shape).join(', ')}.`
  if (!isRecord(given)) throw new MusterError(`${what} must be an object, not ${kindOf(given)}`, { hint })
  const stray = Object.keys(given).find((key) => !Object.hasOwn(shape, key))
  if (stray !== undefined) {
    throw new MusterError(`${what} has no "${stray}"`, { hint: didYouMean(stray, Object.keys(shape)) ?? hint })
  }
  for (const [key, [wanted, fits]] of Object.entries(shape)) {
    if (!fits(given[key])) throw new MusterError(`${what} needs ${wanted} as its "${key}"`)
  }
}

const DECLARATION: Shape = {
  summary: ['text', isText],
  notes: ['a list of texts', (notes) => notes === undefined || (Array.isArray(notes) && notes.every(isText))],
  params: ['an object', isRecord],
  observe: ['a function', isFunction],
  decide: ['a function', isFunction],
}

const checked = new WeakSet<object>()

export function checkDeclaration(given: Declaration): Declaration {
  checkShape("a module's declaration", given, DECLARATION)
  for (const [name, param] of Object.entries<unknown>(given.params)) {
    if (param instanceof Param) continue
    throw new MusterError(`the parameter ${name} is declared as ${kindOf(param)}`, {
      hint: `Call one of the types, as in "${name}: text()".`,
    })
  }
  checked.add(given)
  return given
}

export const isDeclaration = (value: unknown): value is Declaration => isRecord(value) && checked.has(value)
