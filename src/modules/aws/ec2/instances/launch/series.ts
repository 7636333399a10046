// A loop's items each have one slot. Those of a series wait for each other, so that like ones go in one launch call.
import { groupBy } from '../../../../../core/lists.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import { type Demand, type Outcomes, occupy } from './occupy.ts'

export interface Filled {
  readonly outcomes: Outcomes
  /** How many slots of the task, or of its whole series, have an instance now. */
  readonly total: number
}

/** One item's part in its series. Only its first word counts. */
export interface Membership {
  /** It launches nothing with the others, and has so many instances. */
  abstain(held: number): void
  fill(demands: readonly Demand[]): Promise<Filled>
}

interface Gathering {
  silent: number
  held: number
  readonly demands: Demand[]
  readonly waiting: ((filled: Promise<Filled>) => void)[]
}

const createGatherings = () => new Map<string, Gathering>()

/** Call it as a task starts, before anything is awaited. */
export function joinSeries(aws: Aws, series: string): Membership {
  const open = aws.session.single(createGatherings)
  const gathering = open.get(series) ?? { silent: 0, held: 0, demands: [], waiting: [] }
  open.set(series, gathering)
  gathering.silent += 1
  let hasSpoken = false

  function speak(held: number): void {
    if (hasSpoken) return
    hasSpoken = true
    gathering.held += held
    if (--gathering.silent > 0) return
    open.delete(series)
    const filled = fillTogether(aws, gathering.demands, gathering.held)
    for (const resolve of gathering.waiting) resolve(filled)
  }

  return {
    abstain: speak,
    fill: (demands) =>
      new Promise((resolve) => {
        gathering.demands.push(...demands)
        gathering.waiting.push(resolve)
        speak(0)
      }),
  }
}

const OWN_TO_EACH: readonly string[] = ['Name', TAG.slot, TAG.host]

const likenessOf = ({ blueprint: { request, leeway }, zone, vacancies }: Demand) =>
  JSON.stringify([request, leeway, zone, [...(vacancies[0]?.tags ?? [])].filter(([key]) => !OWN_TO_EACH.includes(key))])

export async function fillTogether(aws: Aws, demands: readonly Demand[], held: number): Promise<Filled> {
  const merged = [...groupBy(demands, likenessOf).values()].flatMap(([first, ...others]) =>
    first ? { ...first, vacancies: [first, ...others].flatMap(({ vacancies }) => vacancies) } : [],
  )
  const outcomes = new Map(
    (await Promise.all(merged.map((demand) => occupy(aws, demand)))).flatMap((each) => [...each]),
  )
  return { outcomes, total: held + [...outcomes.values()].filter((each) => !(each instanceof Error)).length }
}
