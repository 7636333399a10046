import { EXIT, type ExitCode, MusterError, problemOf } from '../core/errors.ts'
import { warningEvent } from '../core/events.ts'
import { mayDestroy, NobodyToAsk } from './consent.ts'
import { type DownOptions, doomed, removeStack } from './down.ts'
import { latestExpiry } from './expiry.ts'
import type { Holding } from './holdings.ts'
import { STACK_NAME } from './name.ts'
import { findSites, type Site, siteOf } from './sites.ts'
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

  /** In its other regions too. If the record of those leads nowhere, what was seen of the stack must still go. */
  function sitesOf(stack: string): Promise<Site[]> {
    return findSites({ stack, cloud, surroundings, only: [], hinted: searched }).catch((error) => {
      if (!(error instanceof MusterError)) throw error
      options.emit(warningEvent(`the stack ${stack} is looked for only in ${searched.join(', ')}: ${error.message}`))
      return Promise.all(searched.map(async (region) => siteOf(await cloud.connect({ region }), stack, surroundings)))
    })
  }

  async function reapOne(stack: string): Promise<void> {
    // Listed afresh: it may have been given longer while the last one went down.
    const everywhere = await withHoldings(stack, await sitesOf(stack))
    const sites = everywhere.filter(({ ec2 }) => regions.length === 0 || regions.includes(ec2.region))
    const resources = doomed(allHeld(sites), options)
    if (!hasExpired(allHeld(everywhere)) || resources.length === 0) return
    const agreed = await mayDestroy(options, 'reap', stack, resources)
    exits.push(agreed ? await removeStack(stack, sites, options, start + (sites[0]?.ec2.lagMs ?? 0)) : EXIT.done)
  }

  for (const [stack, seen] of byStack) {
    // A tag that muster did not write is nothing to destroy by, nor to make a path from.
    if (!STACK_NAME.test(stack) || !hasExpired(seen)) continue
    // One stack's trouble must not keep the others running.
    await reapOne(stack).catch((error) => {
      if (!(error instanceof MusterError) || error instanceof NobodyToAsk) throw error
      options.emit({ type: 'problem', problem: { ...problemOf(error), message: `stack ${stack}: ${error.message}` } })
      exits.push(EXIT.badInput)
    })
  }
  if (exits.length === 0) options.emit({ type: 'notice', message: `No stack in ${searched.join(', ')} has expired.` })
  return [EXIT.failed, EXIT.badInput].find((exit) => exits.includes(exit)) ?? EXIT.done
}
