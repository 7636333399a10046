import { exactly } from '../aws/ec2/filters.ts'
import { instances, isLive } from '../aws/ec2/instance.ts'
import { volumes } from '../aws/ec2/volume.ts'
import { lookUntil } from '../aws/runtime/wait.ts'
import { tagOf } from '../aws/tags.ts'
import { TAG } from '../core/ownership.ts'
import type { ResourceRow } from '../core/stack-events.ts'
import { type Holding, isA, KINDS, surveyHoldings } from './holdings.ts'
import { rowsOf } from './plan.ts'
import type { Session } from './session.ts'
import { type Site, siteOf, visitsOf } from './sites.ts'
import { allHeld, type HeldSite, plainCloud, type Surroundings } from './target.ts'

/** What the stack holds once a run has ended, in the regions that it entered and those that earlier runs did. */
export async function surveyAfter(
  stack: string,
  session: Session,
  surroundings: Surroundings,
  whole: boolean,
): Promise<HeldSite[]> {
  const entered = session.sites.filter(
    (site, index, all) => all.findIndex((other) => isSamePlace(site, other)) === index,
  )
  const sites = [...entered, ...(await earlierSites(stack, entered, surroundings))]
  const expected = expectedAfter(session)
  return Promise.all(
    sites.map(async (site) => {
      const ec2 = site.ec2.until(surroundings.signal)
      if (!whole) await awaitLaunches(stack, { ...site, ec2 })
      let holdings: Holding[] = []
      await lookUntil(ec2, 2 * ec2.lagMs, async () => {
        holdings = await surveyHoldings(ec2, stack)
        const listed = new Set(holdings.map(({ id }) => id))
        return !whole || expected.every(({ id, region }) => region !== ec2.region || listed.has(id)) || undefined
      })
      return { ...site, ec2, holdings }
    }),
  )
}

/** What the tasks made or kept, and so must be there now. A volume may have gone with an instance that a task ended. */
function expectedAfter({ steps, sites }: Session): ResourceRow[] {
  const rows = rowsOf(steps)
  const someEnded = rows.some(({ kind, action }) => kind === instances.label && /^(remove|replace)$/.test(action))
  const owned = new Set(sites.flatMap(({ before, ec2 }) => [...before.map(({ id }) => id), ...ec2.created]))
  return rows.flatMap(({ action, kind, name, id, region }) => {
    const stays = /^(create|keep|change|drift)$/.test(action) && !(someEnded && kind === volumes.label)
    return stays && id !== null && owned.has(id) && KINDS.some(({ label }) => label === kind)
      ? { kind, name, id, region }
      : []
  })
}

/** What something else removed while the run went on. An instance that shut itself down was meant to go. */
export async function lostMeanwhile(session: Session, sites: readonly HeldSite[]): Promise<ResourceRow[]> {
  const there = allHeld(sites).filter((each) => !isA(instances, each) || isLive(each.resource))
  const ids = new Set(there.map(({ id }) => id))
  const missing = expectedAfter(session).filter(({ id }) => !ids.has(id))
  const lookUps = sites.map(({ ec2 }) => {
    const gone = missing.filter(({ kind, region }) => kind === instances.label && region === ec2.region)
    return instances.list(ec2, exactly({ 'instance-id': gone.map(({ id }) => id) }))
  })
  const byItself = (await Promise.all(lookUps))
    .flat()
    .filter(({ StateReason }) => StateReason?.Code === 'Client.InstanceInitiatedShutdown')
  return missing.filter(({ id }) => !byItself.some(({ InstanceId }) => InstanceId === id))
}

const isSamePlace = (a: Site, b: Site) => a.state.path === b.state.path && a.ec2.region === b.ec2.region

/** A run that broke off did not wait for its last launches to be listed. */
async function awaitLaunches(stack: string, { ec2 }: Site): Promise<void> {
  await ec2.quiet()
  await new Promise(setImmediate)
  const launched = [...ec2.created].filter((id) => id.startsWith('i-'))
  if (launched.length === 0) return
  await ec2.poller.watch({
    stack,
    signal: ec2.signal,
    decide: (seen, waitedMs) => waitedMs > 2 * ec2.lagMs || launched.every((id) => seen.instances.has(id)) || undefined,
  })
}

/** A region that the file has left holds nothing but orphans. */
async function earlierSites(stack: string, entered: readonly Site[], surroundings: Surroundings): Promise<Site[]> {
  const cloud = plainCloud(surroundings, false)
  const left = visitsOf(stack).filter(
    ({ region, world, account }) =>
      entered.some((site) => site.world === world && site.account === account) &&
      !entered.some(({ ec2 }) => ec2.region === region),
  )
  return Promise.all(
    left.map(async ({ region, profile, endpoint }) =>
      siteOf(await cloud.connect({ region, profile, endpoint }), stack, surroundings),
    ),
  )
}

/** Tells what this run created from what was there before it, or came from another run at the same time. */
export function createdBy({ sites }: Session, holdings: readonly Holding[]): (holding: Holding) => boolean {
  const before = new Set(sites.flatMap((site) => site.before.map(({ id }) => id)))
  const isNew = ({ id }: Holding) => !before.has(id) && sites.some(({ ec2 }) => ec2.created.has(id))
  const newSlots = new Set(
    holdings.filter((each) => isA(instances, each) && isNew(each)).map(({ resource }) => tagOf(resource, TAG.slot)),
  )
  const cameWithLaunch = ({ id, resource }: Holding) => !before.has(id) && newSlots.has(tagOf(resource, TAG.slot))
  return (holding) => isNew(holding) || (!isA(instances, holding) && cameWithLaunch(holding))
}
