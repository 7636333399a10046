import { exactly } from '../../aws/ec2/filters.ts'
import { instances } from '../../aws/ec2/instance.ts'
import { pollerOf } from '../../aws/ec2/poller.ts'
import { ec2Service } from '../../aws/ec2/service.ts'
import { volumes } from '../../aws/ec2/volume.ts'
import { isStanding } from '../../aws/resource-kind.ts'
import { lookUntil } from '../../aws/runtime/wait.ts'
import type { ResourceRow } from '../../core/stack-events.ts'
import { type CommandContext, plainCloud } from '../context.ts'
import { allOwned, type ListedRegion } from '../find-stack.ts'
import { KINDS } from '../kinds.ts'
import { surveyOwned } from '../listing.ts'
import type { OwnedResource } from '../owned.ts'
import { regionOf, type StackRegion, visitsOf } from '../regions.ts'
import type { StackRun } from './stack-run.ts'
import { rowsOf } from './steps.ts'

/** What the stack owns once a run has ended, in the regions that it entered and those that earlier runs did. */
export async function finalListing(run: StackRun, context: CommandContext, whole: boolean): Promise<ListedRegion[]> {
  const { stack } = run
  const entered = run.sites.filter((site, index, all) => all.findIndex((other) => isSamePlace(site, other)) === index)
  const sites = [...entered, ...(await earlierRegions(stack, entered, context))]
  const expected = expectedAfter(run)
  return Promise.all(
    sites.map(async (entry) => {
      const site = { ...entry, session: entry.session.until(context.signal) }
      const { session } = site
      if (!whole) await awaitLaunches(stack, site)
      let owned: OwnedResource[] = []
      await lookUntil(session, 2 * session.lagMs, async () => {
        owned = await surveyOwned(site, stack)
        const listed = new Set(owned.map(({ id }) => id))
        return !whole || expected.every(({ id, region }) => region !== session.region || listed.has(id)) || undefined
      })
      return { ...site, owned }
    }),
  )
}

/** What the tasks made or kept, and so must be there now. A volume may have gone with an instance that a task ended. */
function expectedAfter({ steps, sites }: StackRun): ResourceRow[] {
  const rows = rowsOf(steps)
  const someEnded = rows.some(({ kind, action }) => kind === instances.label && /^(remove|replace)$/.test(action))
  const owned = new Set(sites.flatMap(({ before, session }) => [...before.map(({ id }) => id), ...session.created]))
  return rows.flatMap(({ action, kind, name, id, region }) => {
    const stays = /^(create|keep|change|drift|resize)$/.test(action) && !(someEnded && kind === volumes.label)
    return stays && id !== null && owned.has(id) && KINDS.some(({ label }) => label === kind)
      ? { kind, name, id, region }
      : []
  })
}

/** What something else removed while the run went on. An instance that shut itself down was meant to go. */
export async function lostMeanwhile(run: StackRun, sites: readonly ListedRegion[]): Promise<ResourceRow[]> {
  const there = allOwned(sites).filter(({ kind, resource }) => isStanding(kind, resource))
  const ids = new Set(there.map(({ id }) => id))
  const missing = expectedAfter(run).filter(({ id }) => !ids.has(id))
  const lookUps = sites.map(({ session }) => {
    const gone = missing.filter(({ kind, region }) => kind === instances.label && region === session.region)
    return instances.list(session.api(ec2Service), exactly({ 'instance-id': gone.map(({ id }) => id) }))
  })
  const byItself = (await Promise.all(lookUps))
    .flat()
    .filter(({ StateReason }) => StateReason?.Code === 'Client.InstanceInitiatedShutdown')
  return missing.filter(({ id }) => !byItself.some(({ InstanceId }) => InstanceId === id))
}

const isSamePlace = (a: StackRegion, b: StackRegion) =>
  a.state.path === b.state.path && a.session.region === b.session.region

/** A run that broke off did not wait for its last launches to be listed. */
async function awaitLaunches(stack: string, { session }: StackRegion): Promise<void> {
  await session.quiet()
  await new Promise(setImmediate)
  const launched = [...session.created].filter((id) => id.startsWith('i-'))
  if (launched.length === 0) return
  await pollerOf(session).watch({
    stack,
    signal: session.signal,
    decide: (seen, waitedMs) =>
      waitedMs > 2 * session.lagMs || launched.every((id) => seen.instances.has(id)) || undefined,
  })
}

/** A region that the file has left holds nothing but orphans. */
async function earlierRegions(
  stack: string,
  entered: readonly StackRegion[],
  context: CommandContext,
): Promise<StackRegion[]> {
  const cloud = plainCloud(context, false)
  const left = visitsOf(stack).filter(
    ({ region, endpointKey, account }) =>
      entered.some((site) => site.endpointKey === endpointKey && site.account === account) &&
      !entered.some(({ session }) => session.region === region),
  )
  return Promise.all(
    left.map(async ({ region, profile, endpoint }) =>
      regionOf(await cloud.connect(ec2Service, { region, profile, endpoint }), stack, context),
    ),
  )
}
