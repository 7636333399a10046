import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { PyObject } from '../../python/objects.ts'
import { repr } from '../../python/text.ts'
import { adviceOnMember, adviceOnName } from '../advice.ts'
import type { Site } from './frame.ts'
import type { Call } from './routine.ts'

interface Absence {
  readonly site: Site
  /** The name or key that is not there. */
  readonly missing: Value
  /** What was looked into; none for a variable. */
  readonly container?: Value
  /** Replaces the usual wording. */
  readonly message?: string
}

/** A value that is not there. It can be passed around, tested and given a default; any other use is an error. */
export class Undefined extends PyObject {
  readonly absence: Absence

  constructor(absence: Absence) {
    super()
    this.absence = absence
  }

  fail(): never {
    throw new UndefinedError(this)
  }

  // So that "expected a list, not a TYPE" gives way to the better error wherever it is about to be said.
  get typeName(): string {
    return this.fail()
  }

  override truthy(): boolean {
    return this.fail()
  }

  override compare(): number {
    return this.fail()
  }

  override equals(): boolean {
    return this.fail()
  }

  toString(): string {
    return this.fail()
  }
}

export class UndefinedError extends MusterError {
  readonly marker: Undefined
  /** The variable that the expression starts from. */
  readonly root: string
  readonly missing: string

  constructor(marker: Undefined) {
    const { site, missing, container, message } = marker.absence
    const name = typeof missing === 'string' ? missing : repr(missing)
    if (message !== undefined) super(message, { at: site.at })
    else if (container === undefined) {
      super(`"${name}" is undefined`, { at: site.at, hint: adviceOnName(name, site.frame.names()) })
    } else {
      super(`${site.subject} has no ${typeof missing === 'string' ? `"${name}"` : `item ${name}`}`, {
        at: site.at,
        hint: adviceOnMember(site.subject, container, missing),
      })
    }
    this.marker = marker
    this.root = container === undefined ? name : (site.root ?? name)
    this.missing = name
  }
}

/** Work that needs an undefined value has an undefined result, which a `default` further on can still replace. */
export function orUndefined(work: () => Value): Value {
  try {
    return work()
  } catch (error) {
    if (error instanceof UndefinedError) return error.marker
    throw error
  }
}

export const defined = (value: Value): Value => (value instanceof Undefined ? value.fail() : value)

/** What `A if CONDITION` gives without an `else`: undefined, yet harmless to print or loop over. */
export class Blank extends PyObject {
  readonly typeName = 'Undefined'
  readonly site: Site

  constructor(site: Site) {
    super()
    this.site = site
  }

  override truthy(): boolean {
    return false
  }

  override items(): Value[] {
    return []
  }

  toString(): string {
    return ''
  }
}

export const isUndefined = (value: Value | undefined): boolean => value instanceof Undefined || value instanceof Blank

export function undefinedArgument({ args, kwargs }: Call): Value | undefined {
  return (kwargs.size === 0 ? args : [...args, ...kwargs.values()]).find((value) => value instanceof Undefined)
}
