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
import { isAlwaysListed, KINDS } from './kinds.ts'
import { asOwned, type OwnedResource } from './owned.ts'
import type { StackRegion } from './regions.ts'
import { kindsRecordedOn } from './used-kinds.ts'

type Place = Pick<StackRegion, 'session' | 'usedKinds'>

const FIRST_KINDS = KINDS.filter(isAlwaysListed)
const LATER_KINDS = KINDS.filter((kind) => !isAlwaysListed(kind))

/** With no stack, those of every stack in the region. */
async function listKinds(session: AwsSession, kinds: readonly ResourceKind[], stack: string | undefined) {
  const lists = kinds.map(async (kind) =>
    (await kind.listOwned(session, stack))
      // Compared again here, so that nothing is destroyed on the strength of how a filter is matched.
      .filter((each) => belongsTo(each, stack ?? stackOf(each) ?? '', session.region) && kind.status(each) !== 'gone')
      .map((each) => asOwned(kind, each, session.region)),
  )
  return (await Promise.all(lists)).flat()
}

const inListingOrder = (owned: readonly OwnedResource[]) =>
  KINDS.flatMap((kind) => owned.filter((each) => each.kind === kind))

async function withLaterKinds({ session, usedKinds }: Place, stack: string | undefined, first: OwnedResource[]) {
  for (const id of kindsRecordedOn(first)) usedKinds.add(id)
  const used = LATER_KINDS.filter(({ id }) => usedKinds.has(id))
  return inListingOrder([...first, ...(await listKinds(session, used, stack))])
}

/** Those of the kinds that are always listed, and of those that the stack is known to have used. */
export const listOwned = async (place: Place, stack: string): Promise<OwnedResource[]> =>
  withLaterKinds(place, stack, await listKinds(place.session, FIRST_KINDS, stack))

/** The same in fewer calls. */
export const surveyOwned = async (place: Place, stack: string): Promise<OwnedResource[]> =>
  withLaterKinds(place, stack, await surveyFirstKinds(place, stack))

/** One call finds out which of them are worth listing. */
export async function surveyFirstKinds({ session }: Place, stack: string): Promise<OwnedResource[]> {
  const input = { Filters: exactly({ key: TAG.stack, value: stack }), MaxResults: 1000 }
  const tags = await session.api(ec2Service).list('DescribeTags', input, (page) => page.Tags)
  const ids = [...tags.map(({ ResourceId = '' }) => ResourceId), ...session.created]
  const prefixes = new Set(ids.map((id) => id.split('-')[0]))
  const present = FIRST_KINDS.filter(({ idPrefix }) => prefixes.has(idPrefix))
  return listKinds(session, present, stack)
}

/** For the commands that only need hosts. */
export const listFirstKinds = ({ session }: Place, stack: string) => listKinds(session, FIRST_KINDS, stack)

/** For each of the regions. A stack with nothing in EC2 has had nowhere to record its kinds, so then all are searched. */
export async function searchOwned(places: readonly Place[], stack: string, emit: Emit): Promise<OwnedResource[][]> {
  const firsts = await Promise.all(places.map((place) => listFirstKinds(place, stack)))
  const inEc2 = firsts.flat()
  const lists = places.map(async (place, index) => {
    for (const id of kindsRecordedOn(inEc2)) place.usedKinds.add(id)
    const owned = await withLaterKinds(place, stack, firsts[index] ?? [])
    return inEc2.length > 0 ? owned : withUnrecorded(place, stack, owned, emit)
  })
  return Promise.all(lists)
}

async function withUnrecorded(
  { session, usedKinds }: Place,
  stack: string | undefined,
  owned: OwnedResource[],
  emit: Emit,
) {
  const troubles = new Set<string>()
  function doWithout(error: unknown): undefined {
    if (!(error instanceof MusterError) || session.signal.aborted) throw error
    troubles.add(error.message)
  }
  const lists = LATER_KINDS.filter(({ id }) => !usedKinds.has(id)).map((kind) =>
    listKinds(session, [kind], stack).catch(unlessDenied).catch(doWithout),
  )
  const found = (await Promise.all(lists)).flatMap((list) => list ?? [])
  const [trouble] = troubles
  if (trouble) emit(warningEvent(`a stack that has nothing in EC2 itself may be overlooked: ${trouble}`))
  for (const { kind } of found) usedKinds.add(kind.id)
  return inListingOrder([...owned, ...found])
}

/** Those of every stack in the region, by the stack's name. With `emit`, stacks with nothing in EC2 are searched for too. */
export async function listEveryStack(session: AwsSession, emit?: Emit): Promise<Map<string, OwnedResource[]>> {
  const place = { session, usedKinds: new Set<string>() }
  const recorded = await withLaterKinds(place, undefined, await listKinds(session, FIRST_KINDS, undefined))
  const byStack = new Map<string, OwnedResource[]>()
  for (const each of emit ? await withUnrecorded(place, undefined, recorded, emit) : recorded) {
    const stack = stackOf(each.resource) ?? ''
    byStack.set(stack, [...(byStack.get(stack) ?? []), each])
  }
  return byStack
}
