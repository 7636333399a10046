import { noteUnrepeatable } from '../../computing/waits.ts'
import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { type Raw, Template, type Value } from '../../core/value.ts'
import { finishAt, resolveLoop } from '../resolve.ts'
import { INLINE_DIALECT } from '../syntax/dialect.ts'
import { placed } from '../syntax/source.ts'
import type { CallExpr } from '../syntax/tree.ts'
import { asText, flag, listed, oneOf } from './convert.ts'
import { finish } from './finish.ts'
import { Frame, Run, Site } from './frame.ts'
import { absenceOf, shortName } from './library.ts'
import { type Call, type Library, type Routine, takes } from './routine.ts'
import type { Scope } from './scope.ts'
import { deriving, inputsOf } from './secrecy.ts'
import { UndefinedError } from './undefined.ts'
import { expand, readVariable } from './variables.ts'

/** The engine supplies `inventory_hostnames`. */
export const lookupNames = ({ lookups, plugins }: Library): string[] => [
  ...lookups.keys(),
  ...(plugins?.names('lookup') ?? []),
  'inventory_hostnames',
]

export const hasLookup = (name: string, library: Library): boolean =>
  lookupNames(library).includes(shortName(name)) || library.plugins?.find('lookup', name, false) !== undefined

export const isLookupCall = ({ callee }: CallExpr): boolean =>
  callee.kind === 'name' && ['lookup', 'query', 'q'].includes(callee.name)

export function unknownLookup(name: string, library: Library): MusterError {
  const { message, hint } = absenceOf('lookup', name, didYouMean(shortName(name), lookupNames(library)), library)
  return new MusterError(message, { hint })
}

/** These make their result of their terms. The others pass items on, or read what a term only names. */
const RESPELLING = new Set(['pipe', 'lines', 'password', 'sequence'])

const READING_FILES = new Set(['file', 'fileglob', 'first_found', 'ini', 'csvfile', 'password', 'unvault'])

function lookupNamed(name: string, scope: Scope): Routine<Value[], Value[]> {
  const { library, lookups } = scope.surroundings
  const added = lookups.get(shortName(name))
  const lookup = added
    ? takes('', (terms: Value[]) => added(terms.map(finish), scope))
    : library.lookups.get(shortName(name))
  const plugin = library.plugins?.find('lookup', name, lookup !== undefined)
  if (plugin) return (terms, call) => listed(deriving(inputsOf(terms, call), () => plugin(terms, call)))
  if (!lookup) throw unknownLookup(name, library)
  if (READING_FILES.has(shortName(name))) noteUnrepeatable()
  if (!RESPELLING.has(shortName(name))) return lookup
  return (terms, call) => deriving(inputsOf(terms, call), () => lookup(terms, call))
}

/** `lookup()`, which gives one value or joins several, and `query()`, which always gives a list. */
export function callLookup(call: Call, alwaysList: boolean): Value {
  const run = takes(
    'name *terms wantlist? errors? **options',
    (_: null, name, terms, wantList, errors = 'strict', options, { site }) => {
      const asList = alwaysList || flag(wantList)
      const onError = oneOf('errors', errors, ['strict', 'warn', 'ignore'])
      const lookup = lookupNamed(asText(name), site.scope)
      try {
        const found = lookup(terms, { name: shortName(asText(name)), args: [], kwargs: options, site })
        if (asList || found.length === 0) return found
        if (found.length === 1) return found[0] ?? null
        return found.every((item) => typeof item === 'string') ? found.join(',') : found
      } catch (error) {
        if (onError === 'strict' || !(error instanceof MusterError) || error instanceof UndefinedError) throw error
        if (onError === 'warn') site.warn(error.message, error.hint)
        return asList ? [] : null
      }
    },
  )
  return call.site.frame.run.own(run(null, call))
}

/** The items of a `with_NAME` loop. */
export function runLookup(name: string, raw: Raw, scope: Scope): Value[] {
  const source = raw instanceof Template ? raw : { text: '' }
  const site = new Site(new Frame(new Run(scope, readVariable, INLINE_DIALECT, false), source), {
    start: 0,
    end: source.text.length,
  })
  try {
    const terms = listed(shortName(name) === 'first_found' ? expand(raw, scope) : resolveLoop(raw, scope))
    const found = lookupNamed(name, scope)(terms, { name: shortName(name), args: [], kwargs: new Map(), site })
    return listed(finishAt(source, found))
  } catch (error) {
    throw placed(error, source)
  }
}
