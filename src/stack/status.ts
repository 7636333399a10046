import type { Cloud } from '../aws/cloud.ts'
import { ec2Service } from '../aws/ec2/service.ts'
import { type CommandContext, plainCloud } from './context.ts'
import { allOwned, findStack, recordsOf, regionNames, type StackChoice } from './find-stack.ts'
import { viewOf } from './fleet/view.ts'
import { listEveryStack, type Sweep } from './listing.ts'
import type { OwnedResource } from './owned.ts'
import { doubtAbout, elsewhere, explainRegion } from './regions.ts'
import { urlsOf } from './traffic.ts'

export async function showStack(wanted: StackChoice, context: CommandContext & { json: boolean }): Promise<void> {
  const { emit, json } = context
  const { stack, sites } = await findStack(wanted, context)
  const used = sites.filter(({ owned }) => owned.length > 0)
  const doubt = used.length === 0 && doubtAbout(stack.name, sites)
  if (doubt) throw doubt
  const view = viewOf(stack.name, allOwned(sites), recordsOf(sites))
  emit({
    type: 'stack',
    occasion: 'status',
    regions: regionNames(used.length > 0 ? used : sites),
    attention: [],
    urls: await urlsOf(sites, context),
    ...view,
  })
  const message = used.length === 0 && !json && elsewhere(stack.name, sites)
  if (message) emit({ type: 'notice', message })
}

export async function showAllStacks(regions: readonly string[], context: CommandContext): Promise<void> {
  const { searched, byStack } = await searchRegions(plainCloud(context, true), regions, {
    emit: context.emit,
    thorough: false,
  })
  const stacks = [...byStack].map(([stack, owned]) => viewOf(stack, owned, () => ({})))
  context.emit({ type: 'stacks', regions: searched, stacks })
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
  return { searched: places.map(({ region }) => region), byStack }
}
