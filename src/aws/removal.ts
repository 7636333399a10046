import { sleep } from '../core/sleep.ts'
import type { Blockers, ResourceKind } from './resource-kind.ts'
import { AwsError, ignoring, refusedWith, unlessDenied } from './runtime/errors.ts'
import type { AwsSession } from './runtime/session.ts'
import { lookUntil } from './runtime/wait.ts'
import type { Tagged } from './tags.ts'

/** One that has gone already is no error. */
export const startRemoval = <T extends Tagged>(session: AwsSession, kind: ResourceKind<T>, live: T) =>
  kind.remove(session, live).catch(ignoring(...kind.service.goneCodes))

/** Waits for a resource of a slow kind to be gone. False if it is still there when the time is up. */
export async function hasGone<T extends Tagged>(
  session: AwsSession,
  kind: ResourceKind<T>,
  live: T,
  seconds = kind.removalSeconds,
): Promise<boolean> {
  if (seconds === undefined) return true
  const gone = await lookUntil(session, seconds * 1000, async () => {
    const now = await kind.refresh(session, live)
    return now === undefined || kind.status(now) === 'gone' || undefined
  })
  return gone ?? false
}

export interface Refusal {
  readonly error: AwsError
  readonly blockers: Blockers | undefined
}

/** Repeats a removal while what holds the resource may let go: for `unexplainedLags` if nothing is seen to hold it. */
export async function removeOnceFree<T extends Tagged>(
  session: AwsSession,
  kind: ResourceKind<T>,
  live: T,
  { removal, unexplainedLags }: { removal(): Promise<unknown>; unexplainedLags: number },
): Promise<Refusal | undefined> {
  const { lagMs } = session
  const start = performance.now()
  while (true) {
    try {
      return void (await removal())
    } catch (error) {
      if (!(error instanceof AwsError)) throw error
      if (!refusedWith(error, ...kind.service.busyCodes)) return { error, blockers: undefined }
      const waited = performance.now() - start
      const blockers = waited > lagMs ? await kind.blockers?.(session, live).catch(unlessDenied) : undefined
      const lags = blockers?.lasting ? 1 : blockers?.names.length ? 12 : unexplainedLags
      if (waited > lags * lagMs) return { error, blockers }
      await sleep(Math.min(lagMs, Math.max(lagMs / 10, waited / 4)), session.signal)
    }
  }
}
