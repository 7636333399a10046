import { noteUnrepeatable } from '../../computing/waits.ts'
import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { DateTime } from '../../python/datetime.ts'
import { formatClock } from '../../python/strftime.ts'
import { toText } from '../../python/text.ts'
import { callLookup } from './call-lookup.ts'
import { asInteger, asText, dictOf, entriesOf, flag } from './convert.ts'
import { finish, OMIT } from './finish.ts'
import type { Frame } from './frame.ts'
import { Range } from './range.ts'
import { noteUnsteady } from './remembered.ts'
import { Attributes, Callable, type Routines, takes } from './routine.ts'
import { Undefined } from './undefined.ts'
import { variablesOf } from './variables.ts'

/** The one object whose attributes `{% set %}` may change. */
export class Namespace extends Attributes {
  readonly members: Map<Value, Value>

  constructor(members: Map<Value, Value>) {
    super('Namespace', (name) => members.get(name))
    this.members = members
  }
}

function cycler(items: readonly Value[]): Value {
  if (items.length === 0) throw new MusterError('cycler needs at least one item')
  let turn = 0
  const current = () => items[turn % items.length] ?? null
  const moveTo = (next: number, result: Value) => {
    turn = next
    return result
  }
  return new Attributes('Cycler', (name) => {
    if (name === 'next') return new Callable(name, () => moveTo(turn + 1, current()))
    if (name === 'reset') return new Callable(name, () => moveTo(0, null))
    return name === 'current' ? current() : undefined
  })
}

const FUNCTIONS: Routines<null> = {
  range: takes('start stop? step?', (_, start, stop, step = 1) =>
    stop === undefined ? new Range(0, asInteger(start)) : new Range(asInteger(start), asInteger(stop), asInteger(step)),
  ),
  dict: takes('*sources **named', (_, sources, named) => dictOf([...sources.flatMap(entriesOf), ...named])),
  namespace: takes(
    '*sources **named',
    (_, sources, named) => new Namespace(dictOf([...sources.flatMap(entriesOf), ...named])),
  ),
  cycler: takes('*items', (_, items) => cycler(items)),
  joiner: takes('sep?', (_, separator = ', ') => {
    let calls = 0
    return new Callable('joiner', () => (calls++ === 0 ? '' : separator))
  }),
  now: takes('utc? fmt?', (_, utc, format) => {
    noteUnrepeatable()
    const now = DateTime.at(new Date(), flag(utc) ? 'utc' : 'local', false)
    return flag(format) ? formatClock(asText(format ?? ''), now) : now
  }),
  undef: takes('hint?', (_, hint, { site }) => {
    const message = flag(hint) ? toText(hint ?? '') : 'this variable must be given a value'
    return new Undefined({ site, missing: 'undef', message })
  }),
  lookup: (_, call) => callLookup(call, false),
  query: (_, call) => callLookup(call, true),
  q: (_, call) => callLookup(call, true),
}

export const isGlobalName = (name: string): boolean => name === 'omit' || Object.hasOwn(FUNCTIONS, name)

/** What a name means where no variable has it. */
export function globalOf(name: string, { run }: Frame): Value | undefined {
  if (name === 'omit') return OMIT
  const builtIn = entryOf(FUNCTIONS, name)
  const added = run.scope.surroundings.functions.get(name)
  if (name === 'vars' || builtIn || added) noteUnsteady()
  if (name === 'vars') return run.own(variablesOf(run.scope))
  if (builtIn) return new Callable(name, (call) => builtIn(null, call))
  if (!added) return undefined
  const routine = takes('*args', (_: null, args) => run.own(added(args.map(finish), run.scope)))
  return new Callable(name, (call) => routine(null, call))
}
