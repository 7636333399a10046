import type { Cloud } from '../aws/cloud.ts'
import { ec2Service } from '../aws/ec2/service.ts'
import { type CommandContext, plainCloud } from './context.ts'
import { allOwned, findStack, regionNames, type StackChoice } from './find-stack.ts'
import { hostsKnownAt } from './fleet/host-record.ts'
import { viewOf } from './fleet/view.ts'
import { listEveryStack, type Sweep } from './listing.ts'
import type { OwnedResource } from './owned.ts'
import { createPrices, placedIn } from './prices.ts'
import { doubtAbout, elsewhere, explainRegion } from './regions.ts'
import { urlsOf } from './traffic.ts'

export async function showStack(wanted: StackChoice, context: CommandContext & { json: boolean }): Promise<void> {
  const { emit, json } = context
  const { stack, sites } = await findStack(wanted, context)
  const used = sites.filter(({ owned }) => owned.length > 0)
  const doubt = used.length === 0 && doubtAbout(stack.name, sites)
  if (doubt) throw doubt
  const view = viewOf(stack.name, allOwned(sites), hostsKnownAt(sites, 'tags'))
  const [urls, hourlyPrice] = await Promise.all([urlsOf(sites, context), createPrices(context).total(placedIn(sites))])
  emit({
    type: 'stack',
    occasion: 'status',
    regions: regionNames(used.length > 0 ? used : sites),
    attention: [],
    urls,
    ...view,
    hourlyPrice,
  })
  const message = used.length === 0 && !json && elsewhere(stack.name, sites)
  if (message) emit({ type: 'notice', message })
}

export async function showAllStacks(regions: readonly string[], context: CommandContext): Promise<void> {
  const { searched, sessions, byStack } = await searchRegions(plainCloud(context, true), regions, {
    emit: context.emit,
    thorough: false,
  })
  const prices = createPrices(context)
  const views = [...byStack].map(async ([stack, all]) => {
    const sites = sessions.map((session) => ({ session, owned: all.filter(({ region }) => region === session.region) }))
    return { ...viewOf(stack, all, () => ({})), hourlyPrice: await prices.total(placedIn(sites)) }
  })
  context.emit({ type: 'stacks', regions: searched, stacks: await Promise.all(views) })
}

/** Every stack in the regions, or in the default one, in the order of their names. */
export async function searchRegions(cloud: Cloud, regions: readonly string[], sweep: Sweep) {
  const connecting =
    regions.length > 0
      ? [...new Set(regions)].map((region) => cloud.connect(ec2Service, { region }))
      : [cloud.connect(ec2Service)]
  const places = (await Promise.all(connecting).catch(explainRegion)) ?? []
  const found = await Promise.all(places.map((session) => listEveryStack(session, sweep)))
  const names = [...new Set(found.flatMap((each) => [...each.keys()]))].sort()
  const byStack = new Map<string, OwnedResource[]>(
    names.map((name) => [name, found.flatMap((each) => each.get(name) ?? [])]),
  )
  return { searched: places.map(({ region }) => region), sessions: places, byStack }
}
