import type { Cloud } from '../aws/cloud.ts'
import type { Ec2 } from '../aws/ec2.ts'
import { viewOf } from './fleet/view.ts'
import { allHoldings, type Holding } from './holdings.ts'
import { doubtAbout, elsewhere, explainRegion } from './sites.ts'
import { allHeld, findTarget, plainCloud, recordsOf, regionsOf, type Surroundings, type Wanted } from './target.ts'

export async function showStack(wanted: Wanted, surroundings: Surroundings & { json: boolean }): Promise<void> {
  const { emit, json } = surroundings
  const { stack, sites } = await findTarget(wanted, surroundings)
  const used = sites.filter(({ holdings }) => holdings.length > 0)
  const doubt = used.length === 0 && doubtAbout(stack.name, sites)
  if (doubt) throw doubt
  const view = viewOf(stack.name, allHeld(sites), recordsOf(sites))
  emit({
    type: 'stack',
    occasion: 'status',
    regions: regionsOf(used.length > 0 ? used : sites),
    attention: [],
    ...view,
  })
  const message = used.length === 0 && !json && elsewhere(stack.name, sites)
  if (message) emit({ type: 'notice', message })
}

export async function showAllStacks(regions: readonly string[], surroundings: Surroundings): Promise<void> {
  const { searched, byStack } = await searchRegions(plainCloud(surroundings, true), regions)
  const stacks = [...byStack].map(([stack, holdings]) => viewOf(stack, holdings, () => ({})))
  surroundings.emit({ type: 'stacks', regions: searched, stacks })
}

/** Every stack in the regions, or in the default one, in the order of their names. */
export async function searchRegions(cloud: Cloud, regions: readonly string[]) {
  const connecting =
    regions.length > 0 ? [...new Set(regions)].map((region) => cloud.connect({ region })) : [cloud.connect()]
  const places: Ec2[] = (await Promise.all(connecting).catch(explainRegion)) ?? []
  const found = await Promise.all(places.map(allHoldings))
  const names = [...new Set(found.flatMap((each) => [...each.keys()]))].sort()
  const byStack = new Map<string, Holding[]>(names.map((name) => [name, found.flatMap((each) => each.get(name) ?? [])]))
  return { searched: places.map(({ region }) => region), byStack }
}
