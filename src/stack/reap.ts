import { ec2Service } from '../aws/ec2/service.ts'
import { EXIT, type ExitCode, MusterError, problemOf } from '../core/errors.ts'
import { warningEvent } from '../core/events.ts'
import { mayDestroy, NobodyToAsk } from './consent.ts'
import { type CommandContext, plainCloud } from './context.ts'
import { type DownOptions, doomed, removeStack } from './down.ts'
import { latestExpiry } from './expiry.ts'
import { allOwned, withAllOwned } from './find-stack.ts'
import { STACK_NAME } from './name.ts'
import type { OwnedResource } from './owned.ts'
import { findRegions, regionOf, type StackRegion } from './regions.ts'
import { searchRegions } from './status.ts'

const hasExpired = (owned: readonly OwnedResource[]) =>
  (latestExpiry(owned)?.getTime() ?? Number.POSITIVE_INFINITY) <= Date.now()

/** Takes down every stack whose latest expiry has passed. */
export async function reap(
  regions: readonly string[],
  options: DownOptions,
  context: CommandContext,
): Promise<ExitCode> {
  const start = performance.now()
  const cloud = plainCloud(context, false)
  const { searched, byStack } = await searchRegions(cloud, regions, { emit: options.emit, thorough: true })
  const exits: ExitCode[] = []

  /** In its other regions too. If the record of those leads nowhere, what was seen of the stack must still go. */
  function sitesOf(stack: string): Promise<StackRegion[]> {
    return findRegions({ stack, cloud, context, only: [], hinted: searched }).catch((error) => {
      if (!(error instanceof MusterError)) throw error
      options.emit(warningEvent(`the stack ${stack} is looked for only in ${searched.join(', ')}: ${error.message}`))
      return Promise.all(
        searched.map(async (region) => regionOf(await cloud.connect(ec2Service, { region }), stack, context)),
      )
    })
  }

  async function reapOne(stack: string): Promise<void> {
    // Listed afresh: it may have been given longer while the last one went down.
    const everywhere = await withAllOwned(stack, await sitesOf(stack), options.emit)
    const sites = everywhere.filter(({ session }) => regions.length === 0 || regions.includes(session.region))
    const resources = doomed(allOwned(sites), options)
    if (!hasExpired(allOwned(everywhere)) || resources.length === 0) return
    const agreed = await mayDestroy(options, 'reap', stack, resources)
    exits.push(agreed ? await removeStack(stack, sites, options, start + (sites[0]?.session.lagMs ?? 0)) : EXIT.done)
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
