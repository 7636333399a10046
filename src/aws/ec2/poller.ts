import { setMaxListeners } from 'node:events'
import type { Instance } from '@aws-sdk/client-ec2'
import { chunks } from '../../core/lists.ts'
import { sleep } from '../../core/sleep.ts'
import type { AwsSession } from '../runtime/session.ts'
import { exactly } from './filters.ts'
import { instances } from './instance.ts'
import { listInStack } from './kind.ts'
import { type Ec2, ec2Service } from './service.ts'

/** What one round of describes found. */
export interface Sighting {
  readonly instances: ReadonlyMap<string, Instance>
  /** The ids of those that have passed their status checks, among those for which it was asked. */
  readonly healthy: ReadonlySet<string>
  /** By `performance.now()`. A slow reply shows how things stood when it was asked for. */
  readonly askedAt: number
}

export interface Watch<T> {
  /** All of a stack's instances, which takes one call for each thousand. */
  readonly stack?: string | undefined
  readonly ids?: readonly string[]
  readonly statusOf?: readonly string[]
  readonly signal: AbortSignal
  /** Called after each round that began after the watch did, until it returns something or throws. */
  decide(seen: Sighting, waitedMs: number): T | undefined
}

/** Everyone who waits for instances shares the same describe calls. */
export interface Poller {
  watch<T>(watch: Watch<T>): Promise<T>
}

interface Watcher extends Watch<unknown> {
  readonly since: number
  resolve(value: unknown): void
  reject(error: unknown): void
}

/** The session's one poller. */
export const pollerOf = (session: AwsSession): Poller => session.single(createPoller)

function createPoller(session: AwsSession): Poller {
  const { lagMs } = session
  const launchBacklogMs = () => session.api(ec2Service).backlogMs('RunInstances')
  const watchers = new Set<Watcher>()
  let polling: AbortController | undefined

  // Nobody is done until the last launch is, so a long queue of them is polled a few times, not once for each.
  const atLeast = (milliseconds: number) => Math.max(milliseconds, Math.min(12 * lagMs, launchBacklogMs() / 3))

  async function poll(ec2: Ec2) {
    // Those who start together share the first round.
    await sleep(atLeast(lagMs / 100), ec2.signal)
    while (true) {
      const round = [...watchers]
      await look(ec2, round).then(
        (seen) => round.forEach((watcher) => void tell(watcher, seen)),
        (error) => ec2.signal.aborted || round.forEach((watcher) => void watcher.reject(error)),
      )
      // Quick at first, and never late by more than a tenth of the time already spent.
      const newest = [...watchers].reduce((latest, { since }) => Math.max(latest, since), 0)
      await sleep(atLeast(Math.min(lagMs, Math.max(lagMs / 10, (performance.now() - newest) / 10))), ec2.signal)
    }
  }

  return {
    watch: <T>(watch: Watch<T>) =>
      new Promise<T>((resolve, reject) => {
        watch.signal.throwIfAborted()
        const abort = () => watcher.reject(watch.signal.reason)
        const leaving = (settle: (outcome: T) => void) => (outcome: unknown) => {
          watch.signal.removeEventListener('abort', abort)
          if (watchers.delete(watcher) && watchers.size === 0) polling?.abort()
          settle(outcome as T)
        }
        const watcher = { ...watch, since: performance.now(), resolve: leaving(resolve), reject: leaving(reject) }
        setMaxListeners(0, watch.signal)
        watch.signal.addEventListener('abort', abort)
        if (watchers.add(watcher).size > 1) return
        polling = new AbortController()
        // It ends only by the abort above.
        poll(session.api(ec2Service).until(polling.signal)).catch(() => {})
      }),
  }
}

async function look(ec2: Ec2, round: readonly Watcher[]): Promise<Sighting> {
  const askedAt = performance.now()
  const stacks = new Set(round.flatMap(({ stack }) => stack ?? []))
  const ids = new Set(round.flatMap(({ ids = [] }) => ids))
  const found = await Promise.all([
    ...[...stacks].map((stack) => listInStack(ec2, instances, stack)),
    // As a filter, because one unknown id in InstanceIds would fail the whole call.
    instances.list(ec2, exactly({ 'instance-id': [...ids] })),
  ])
  const seen = new Map(found.flat().map((instance) => [instances.idOf(instance), instance]))
  const running = round.flatMap(({ statusOf = [] }) => statusOf).filter((id) => seen.get(id)?.State?.Name === 'running')
  return { instances: seen, healthy: new Set(await healthyAmong(ec2, [...new Set(running)])), askedAt }
}

async function healthyAmong(ec2: Ec2, ids: readonly string[]): Promise<string[]> {
  const pages = chunks(ids, 100).map((InstanceIds) =>
    ec2.list('DescribeInstanceStatus', { InstanceIds }, (page) => page.InstanceStatuses),
  )
  return (await Promise.all(pages))
    .flat()
    .flatMap(({ InstanceId = '', InstanceStatus }) => (InstanceStatus?.Status === 'ok' ? InstanceId : []))
}

function tell(watcher: Watcher, seen: Sighting): void {
  try {
    const verdict = watcher.decide(seen, seen.askedAt - watcher.since)
    if (verdict !== undefined) watcher.resolve(verdict)
  } catch (error) {
    watcher.reject(error)
  }
}
