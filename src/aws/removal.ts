import type { ResourceKind } from './resource-kind.ts'
import { ignoring } from './runtime/errors.ts'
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
