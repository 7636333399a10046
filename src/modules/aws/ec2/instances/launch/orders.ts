// Which empty slots go in one launch call.
import type { Instance } from '@aws-sdk/client-ec2'
import { batchTag } from '../../../../../aws/ec2/batch-tag.ts'
import { LONGEST_TAG_VALUE, MOST_TAGS, type Tags } from '../../../../../aws/tags.ts'
import { groupBy } from '../../../../../core/lists.ts'
import { TAG } from '../../../../../core/ownership.ts'

/** A slot that needs an instance, or a successor beside the one that it has. */
export interface Vacancy {
  readonly slot: string
  /** For messages. */
  readonly name: string
  /** Those of a launch for it alone. */
  readonly tags: Tags
  /** It is one of a series, whose number is in its Name. */
  readonly isNumbered?: boolean
  readonly predecessor?: Instance | undefined
}

export interface Order {
  /** Those that the call is for, in the order of their launch indexes. */
  readonly vacancies: readonly Vacancy[]
  /** Those of the same block that the batch's tag has no room for. They wait for this call. */
  readonly behind: readonly Vacancy[]
  readonly name: string
  readonly tags: Tags
  /** What its token belongs to. Runs that see different gaps still collide, because a batch goes by its whole block. */
  readonly identity: readonly (string | number)[]
  readonly isBatch: boolean
}

/** What AWS suggests for one call. */
const BLOCK = 100
/** A batch takes the Name out of the launch call, which is not worth it for so few. */
const MOST_SINGLY = 10

/** The list of slots, and the two of the launch record. */
const MORE_TAGS = 3

export const singleOrder = (vacancy: Vacancy): Order => ({
  vacancies: [vacancy],
  behind: [],
  name: vacancy.name,
  tags: vacancy.tags,
  identity: vacancy.predecessor ? [vacancy.slot, vacancy.predecessor.InstanceId ?? ''] : [vacancy.slot],
  isBatch: false,
})

/** A slot whose name was too odd for a tag ends in a hash, and has no pattern. */
function placeOf(vacancy: Vacancy) {
  const form = vacancy.isNumbered ? /^(.*-)([1-9]\d{0,8})(#1)$/s : /^(.*#)([1-9]\d*)()$/s
  const [, before, digits, after] = form.exec(vacancy.slot) ?? []
  const hasRoom = vacancy.tags.size + MORE_TAGS <= MOST_TAGS && !vacancy.predecessor
  const number = Number(digits)
  return digits && hasRoom
    ? { vacancy, pattern: `${before}*${after}`, number, block: Math.ceil(number / BLOCK) }
    : undefined
}

/** The vacancies are for like instances. */
export function ordersFor(vacancies: readonly Vacancy[]): Order[] {
  const places = vacancies.flatMap((vacancy) => placeOf(vacancy) ?? []).sort((a, b) => a.number - b.number)
  const blocks = [...groupBy(places, ({ pattern, block }) => `${block} ${pattern}`).values()]
  const batches = blocks.filter(({ length }) => length > MOST_SINGLY).map(batchOrder)
  const batched = new Set(batches.flatMap((order) => [...order.vacancies, ...order.behind]))
  return [...batches, ...vacancies.filter((vacancy) => !batched.has(vacancy)).map(singleOrder)]
}

function batchOrder(places: readonly NonNullable<ReturnType<typeof placeOf>>[]): Order {
  const { pattern = '', block = 0 } = places[0] ?? {}
  const numbers = places.map(({ number }) => number)
  while (batchTag(pattern, numbers).length > LONGEST_TAG_VALUE) numbers.pop()
  const all = places.map(({ vacancy }) => vacancy)
  const vacancies = all.slice(0, numbers.length)
  const shared = [...(all[0]?.tags ?? [])].filter(([key, value]) => all.every(({ tags }) => tags.get(key) === value))
  return {
    vacancies,
    behind: all.slice(numbers.length),
    name: `${all[0]?.name} and ${vacancies.length - 1} more`,
    tags: new Map([...shared, [TAG.slots, batchTag(pattern, numbers)]]),
    identity: [pattern, block],
    isBatch: true,
  }
}
