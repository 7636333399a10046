import { EXIT, type ExitCode } from '../core/errors.ts'
import { mayDestroy } from './consent.ts'
import { type DownOptions, doomed, removeStack } from './down.ts'
import { latestExpiry } from './expiry.ts'
import type { Holding } from './holdings.ts'
import { STACK_NAME } from './name.ts'
import { findSites } from './sites.ts'
import { searchRegions } from './status.ts'
import { allHeld, plainCloud, type Surroundings, withHoldings } from './target.ts'

const hasExpired = (holdings: readonly Holding[]) =>
  (latestExpiry(holdings)?.getTime() ?? Number.POSITIVE_INFINITY) <= Date.now()

/** Takes down every stack whose latest expiry has passed. */
export async function reap(
  regions: readonly string[],
  options: DownOptions,
  surroundings: Surroundings,
): Promise<ExitCode> {
  const start = performance.now()
  const cloud = plainCloud(surroundings, false)
  const { searched, byStack } = await searchRegions(cloud, regions)
  const exits: ExitCode[] = []
  for (const [stack, seen] of byStack) {
    // A tag that muster did not write is nothing to destroy by, nor to make a path from.
    if (!STACK_NAME.test(stack) || !hasExpired(seen)) continue
    // Listed afresh, and in its other regions too: it may have been given longer while the last one went down.
    const search = { stack, cloud, sandboxKey: surroundings.sandbox?.stateKey, only: [], hinted: searched }
    const everywhere = await withHoldings(stack, await findSites(search))
    const sites = everywhere.filter(({ ec2 }) => regions.length === 0 || regions.includes(ec2.region))
    const resources = doomed(allHeld(sites), options)
    if (!hasExpired(allHeld(everywhere)) || resources.length === 0) continue
    const agreed = await mayDestroy(options, 'reap', stack, resources)
    exits.push(agreed ? await removeStack(stack, sites, options, start + (sites[0]?.ec2.lagMs ?? 0)) : EXIT.done)
  }
  if (exits.length === 0) options.emit({ type: 'notice', message: `No stack in ${searched.join(', ')} has expired.` })
  return exits.includes(EXIT.failed) ? EXIT.failed : EXIT.done
}
