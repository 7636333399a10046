// Finding what a stack owns. IAM and Route 53 can be searched only whole, and an older policy allows neither.

import { exactly } from '../aws/ec2/filters.ts'
import { ec2Service } from '../aws/ec2/service.ts'
import type { ResourceKind } from '../aws/resource-kind.ts'
import { unlessDenied } from '../aws/runtime/errors.ts'
import type { AwsSession } from '../aws/runtime/session.ts'
import { belongsTo, stackOf } from '../aws/tags.ts'
import { MusterError } from '../core/errors.ts'
import { type Emit, warningEvent } from '../core/events.ts'
import { TAG } from '../core/ownership.ts'
import { generatedOnly, isAlwaysListed, KINDS } from './kinds.ts'
import { asOwned, type OwnedResource, ofKind } from './owned.ts'
import type { StackRegion } from './regions.ts'
import { kindsRecordedOn } from './used-kinds.ts'

type Place = Pick<StackRegion, 'session' | 'usedKinds'>

const FIRST_KINDS = KINDS.filter(isAlwaysListed)
const LATER_KINDS = KINDS.filter((kind) => !isAlwaysListed(kind))

type Recorded = ReadonlySet<string>

const isRecorded = (recorded: Recorded, kind: ResourceKind) =>
  recorded.has(kind.id) || recorded.has(generatedOnly(kind))

/** With no stack, those of every stack in the region. */
async function listKinds(
  session: AwsSession,
  kinds: readonly ResourceKind[],
  stack: string | undefined,
  recorded?: Recorded,
) {
  const lists = kinds.map(async (kind) =>
    (await kind.listOwned(session, stack, recorded?.has(generatedOnly(kind)) && !recorded.has(kind.id)))
      // Compared again here, so that nothing is destroyed on the strength of how a filter is matched.
      .filter((each) => belongsTo(each, stack ?? stackOf(each) ?? '', session.region) && kind.status(each) !== 'gone')
      .map((each) => asOwned(kind, each, session.region)),
  )
  return (await Promise.all(lists)).flat()
}

const inListingOrder = (owned: readonly OwnedResource[]) => KINDS.flatMap((kind) => ofKind(kind, owned))

async function withLaterKinds({ session, usedKinds }: Place, stack: string, first: OwnedResource[]) {
  for (const id of kindsRecordedOn(first)) usedKinds.add(id)
  const used = LATER_KINDS.filter((kind) => isRecorded(usedKinds, kind))
  return inListingOrder([...first, ...(await listKinds(session, used, stack, usedKinds))])
}

/** Those of the kinds that are always listed, and of those that the stack is known to have used. */
export const listOwned = async (place: Place, stack: string): Promise<OwnedResource[]> =>
  withLaterKinds(place, stack, await listFirstKinds(place, stack))

/** The same in fewer calls. */
export const surveyOwned = async (place: Place, stack: string): Promise<OwnedResource[]> =>
  withLaterKinds(place, stack, await surveyFirstKinds(place, stack))

/** One call finds out which of EC2's kinds are worth listing. */
async function kindsPresent(session: AwsSession, kinds: readonly ResourceKind[], stack: string | undefined) {
  if (kinds.length === 0) return []
  const input = { Filters: exactly({ key: TAG.stack, value: stack }), MaxResults: 1000 }
  const tags = await session.api(ec2Service).list('DescribeTags', input, (page) => page.Tags)
  const ids = [...tags.map(({ ResourceId = '' }) => ResourceId), ...session.created]
  const prefixes = new Set(ids.map((id) => id.split('-')[0]))
  return kinds.filter(({ service, idPrefix }) => service !== ec2Service || prefixes.has(idPrefix))
}

export const surveyFirstKinds = async ({ session }: Place, stack: string): Promise<OwnedResource[]> =>
  listKinds(session, await kindsPresent(session, FIRST_KINDS, stack), stack)

/** For the commands that only need hosts. */
export const listFirstKinds = ({ session }: Place, stack: string) => listKinds(session, FIRST_KINDS, stack)

/** For each of the regions. A stack with nothing in EC2 has had nowhere to record its kinds, so then all are searched. */
export async function searchOwned(places: readonly Place[], stack: string, emit: Emit): Promise<OwnedResource[][]> {
  const firsts = await Promise.all(places.map((place) => listFirstKinds(place, stack)))
  const inEc2 = firsts.flat()
  const lists = places.map(async (place, index) => {
    for (const id of kindsRecordedOn(inEc2)) place.usedKinds.add(id)
    const owned = await withLaterKinds(place, stack, firsts[index] ?? [])
    const unrecorded = inEc2.length > 0 ? [] : LATER_KINDS.filter((kind) => !isRecorded(place.usedKinds, kind))
    const found = await listIfAble(place.session, unrecorded, stack, emit)
    for (const { kind } of found) place.usedKinds.add(kind.id)
    return inListingOrder([...owned, ...found])
  })
  return Promise.all(lists)
}

/** A denied listing is done without, and any other failure only warns. */
async function listIfAble(
  session: AwsSession,
  kinds: readonly ResourceKind[],
  stack: string | undefined,
  emit: Emit,
  recorded?: Recorded,
) {
  let trouble: string | undefined
  function doWithout(error: unknown): undefined {
    if (!(error instanceof MusterError) || session.signal.aborted) throw error
    trouble ??= error.message
  }
  const present = (await kindsPresent(session, kinds, stack).catch(unlessDenied).catch(doWithout)) ?? kinds
  const lists = present.map((kind) => listKinds(session, [kind], stack, recorded).catch(unlessDenied).catch(doWithout))
  const found = (await Promise.all(lists)).flatMap((list) => list ?? [])
  if (trouble) emit(warningEvent(`what a stack has outside EC2 may be overlooked: ${trouble}`))
  return found
}

export interface Sweep {
  readonly emit: Emit
  /** Also for stacks with nothing in EC2, which is slow. */
  readonly thorough: boolean
}

/** Those of every stack in the region, by the stack's name. What one stack has used must not hide the others. */
export async function listEveryStack(session: AwsSession, { emit, thorough }: Sweep) {
  const first = await listKinds(session, FIRST_KINDS, undefined)
  const recorded = thorough ? undefined : new Set(kindsRecordedOn(first))
  const kinds = LATER_KINDS.filter((kind) => !recorded || isRecorded(recorded, kind))
  const byStack = new Map<string, OwnedResource[]>()
  for (const each of inListingOrder([...first, ...(await listIfAble(session, kinds, undefined, emit, recorded))])) {
    const stack = stackOf(each.resource) ?? ''
    byStack.set(stack, [...(byStack.get(stack) ?? []), each])
  }
  return byStack
}
