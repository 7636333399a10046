import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { tuple } from '../../python/objects.ts'
import { percentFormat } from '../../python/percent-format.ts'
import { Random } from '../../python/random.ts'
import { truthy } from '../../python/text.ts'
import { flatten, membersAt, product, zip } from '../filters/combinations.ts'
import { dictToItems } from '../filters/dicts.ts'
import { asDict, asList, asText, itemsOf, optional } from '../runtime/convert.ts'
import { Range } from '../runtime/range.ts'
import { type Call, takes } from '../runtime/routine.ts'
import { integerOption, type Lookup, type Lookups, switchOption, withOptions, withTermOptions } from './lookup.ts'

const plain = (work: (terms: Value[]) => Value[]): Lookup => takes('', work)

/** For the lookups that make rows out of several lists. A list within a row is spread into it. */
function rowsOf(combine: (lists: Value[][]) => Value[]): Lookup {
  return takes('', (terms, { name, site }) => {
    if (terms.length === 0) throw new MusterError('expected at least one list')
    if (terms.some((term) => typeof term === 'string')) {
      site.warn(`${name} takes a text for the list of its characters`, 'For a list of one item, put the text in [ ].')
    }
    return combine(terms.map(itemsOf)).map((row) => asList(row).flat())
  })
}

const sequence = takes(
  'start? end? count? stride? format?',
  (_: string, first = 1, last, times, step = 1, format = '%d') => {
    const [start, stride] = [integerOption(first), integerOption(step)]
    const [end, count] = [optional(last, integerOption), optional(times, integerOption)]
    if ((end === undefined) === (count === undefined)) throw new MusterError('a sequence needs either end or count')
    if (end !== undefined && (end - start) * stride < 0) {
      throw new MusterError(`a stride of ${stride} never gets from ${start} to ${end}`, {
        hint: 'For a sequence that may be empty, give count.',
      })
    }
    if (stride === 0) return []
    const numbers = new Range(
      start,
      end === undefined ? start + (count ?? 0) * stride : end + Math.sign(stride),
      stride,
    )
    return numbers.items().map((number): Value => percentFormat(asText(format), number))
  },
)

const SHORT_SEQUENCE = /^(?:(0x[\da-f]+|\d+)-)?(0x[\da-f]+|\d+)(?:\/(0x[\da-f]+|\d+))?(?::(.+))?$/i

function shortSequence(short: string, call: Call): Value[] {
  const [whole, start, end, stride, format] = SHORT_SEQUENCE.exec(short) ?? []
  if (short !== '' && !whole) {
    throw new MusterError(`"${short}" is not a sequence`, { hint: 'Write "start=1 end=5", or "1-5".' })
  }
  const options = Object.entries({ start, end, stride, format }).flatMap(([name, value]) =>
    value ? [[name, value] as const] : [],
  )
  return sequence('', withOptions(call, options))
}

/** Unlike the filter, the `subelements` lookup takes the inner list out of its owner. */
function without(owner: Value, [key = '', ...deeper]: readonly string[]): Value {
  const rest = new Map(asDict(owner))
  if (deeper.length > 0) rest.set(key, without(rest.get(key) ?? null, deeper))
  else rest.delete(key)
  return rest
}

/** Something other than a dictionary, such as a null, lies on the way to the inner list. */
function isCutShort(owner: Value, [key = '', ...deeper]: readonly string[]): boolean {
  const inner = owner instanceof Map && deeper.length > 0 ? owner.get(key) : undefined
  return inner !== undefined && (!(inner instanceof Map) || isCutShort(inner, deeper))
}

export const LIST_LOOKUPS: Lookups = {
  list: plain((terms) => terms),
  items: plain((terms) => terms.flat()),
  indexed_items: plain((terms) => terms.flat().map((item, index) => tuple([index, item]))),
  flattened: plain((terms) =>
    terms.flatMap((term) => (Array.isArray(term) ? flatten(term, undefined, false) : flatten([term]))),
  ),
  dict: plain((terms) => terms.flatMap((term) => dictToItems(asDict(term)))),
  nested: rowsOf((lists) => product(lists)),
  cartesian: rowsOf((lists) => product(lists)),
  together: rowsOf((lists) => zip(lists, Math.max(...lists.map(({ length }) => length)))),
  random_choice: plain((terms) => (terms.length > 0 ? [new Random().choice(terms)] : [])),
  sequence: (terms, call) => withTermOptions(shortSequence)(terms.length > 0 ? terms : [''], call),
  subelements: takes('skip_missing?', ([owners = null, path, flags = new Map(), extra], skipMissing) => {
    if (path === undefined || extra !== undefined) {
      throw new MusterError('expected a list, the key of the inner list, and perhaps {skip_missing: true}')
    }
    const wasSkipped = (owner: Value) => owner instanceof Map && truthy(owner.get('skipped') ?? false)
    if (wasSkipped(owners)) return []
    const all = owners instanceof Map ? [...owners.values()] : asList(owners)
    const skips = switchOption(asDict(flags).get('skip_missing') ?? skipMissing, false)
    const keys = asText(path).split('.')
    return all
      .filter((owner) => !wasSkipped(owner))
      .flatMap((owner) => {
        const members = skips && isCutShort(owner, keys) ? [] : membersAt(owner, keys, skips)
        const rest = members.length > 0 ? without(owner, keys) : owner
        return members.map((member) => tuple([rest, member]))
      })
  }),
}
