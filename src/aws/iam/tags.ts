import type { TagWriter } from '../resource-kind.ts'
import { AwsError, isDenial } from '../runtime/errors.ts'
import type { AwsSession } from '../runtime/session.ts'
import { stackOf, type Tagged, tagList } from '../tags.ts'
import { type Iam, iamService } from './service.ts'

interface TagCalls<T> {
  tag(iam: Iam, resource: T, Tags: ReturnType<typeof tagList>): Promise<unknown>
  untag(iam: Iam, resource: T, TagKeys: string[]): Promise<unknown>
}

export const iamTags = <T extends Tagged>({ tag, untag }: TagCalls<T>): TagWriter<T> => ({
  by: 'tags',
  async write(session, targets, { set = new Map(), unset = [] }) {
    const iam = session.api(iamService)
    for (const { resource } of targets) {
      // IAM's keys ignore case, so a respelt one must go before its successor comes.
      if (unset.length > 0) await untag(iam, resource, [...unset])
      if (set.size > 0) await tag(iam, resource, tagList(set))
    }
  },
})

const firstReadings = () => new Map<string, Promise<Tagged | undefined>>()

/**
 * IAM's listings leave tags out, so each entry is read on its own. A stack tags what it creates in the same call,
 * so one that belongs to no stack is read once a command.
 */
export async function thoseOfStacks<T extends Tagged>(
  session: AwsSession,
  listed: readonly T[],
  idOf: (entry: T) => string,
  read: (entry: T) => Promise<T | undefined>,
): Promise<T[]> {
  const readings = session.single(firstReadings)
  async function readUnlessUnowned(entry: T) {
    const first = readings.get(idOf(entry))
    const earlier = first && (await first.catch(() => undefined))
    if (earlier && stackOf(earlier) === undefined) return undefined
    const reading = read(entry)
    readings.set(idOf(entry), first ?? reading)
    return reading
  }
  const results = await Promise.all(listed.map((entry) => readUnlessUnowned(entry).catch(keepDenial)))
  // Credentials that are confined to some paths cannot have made the others.
  if (results.length > 0 && results.every(isDenial)) throw results[0]
  return results.flatMap((result) => (result && !(result instanceof AwsError) ? result : []))
}

function keepDenial(error: AwsError): AwsError {
  if (!isDenial(error)) throw error
  return error
}
