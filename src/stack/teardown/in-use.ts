// AWS refuses to delete some of what is in use. A key, an address or a route it would take away from under its user.
import { isStanding, type ResourceKind } from '../../aws/resource-kind.ts'
import { unlessDenied } from '../../aws/runtime/errors.ts'
import type { AwsSession } from '../../aws/runtime/session.ts'
import { firstFew } from '../../core/lists.ts'
import { isAlwaysListed, KINDS } from '../kinds.ts'
import { asOwned, type OwnedResource, ofKind, rowOf } from '../owned.ts'

export interface Outlook {
  /** All that the stack has in the region, the victims included. */
  readonly owned: readonly OwnedResource[]
  /** The users as they will be by the time that the victims go, given those of one kind that there are now. */
  asTheyWillBe?(kind: ResourceKind, users: OwnedResource[]): OwnedResource[]
  /** Whether another is about to take this victim's place, which frees it. */
  isDisplaced?(victim: OwnedResource): boolean
  /** Whether what this user can do without may be taken away from it. */
  givesUp(user: OwnedResource): boolean
}

/** Which of the victims are used by something that stays, and why, by id. A victim that stays holds others in turn. */
export async function stillInUse(session: AwsSession, victims: readonly OwnedResource[], outlook: Outlook) {
  const users = await possibleUsers(session, victims, outlook)
  const victimIds = new Set(victims.map(({ id }) => id))
  const reasons = new Map<string, string>()
  for (let staying = users.filter(({ id }) => !victimIds.has(id)); staying.length > 0; ) {
    const held = new Set<string>()
    for (const victim of victims.filter((each) => !reasons.has(each.id) && !outlook.isDisplaced?.(each))) {
      const holders = staying.filter((user) => holds(user, victim, outlook))
      if (holders.length === 0) continue
      reasons.set(victim.id, explain(holders))
      held.add(victim.id)
    }
    staying = users.filter(({ id }) => held.has(id))
  }
  return reasons
}

async function possibleUsers(session: AwsSession, victims: readonly OwnedResource[], outlook: Outlook) {
  const reached = new Set(victims.map(({ kind }) => kind))
  const kinds = KINDS.filter((kind) => kind.dependsOn().some(({ kind, keysOf }) => keysOf && reached.has(kind)))
  const lists = kinds.map(async (kind) => {
    const listing = kind.listEveryones?.(session)
    const everyones = await (isAlwaysListed(kind) ? listing : listing?.catch(unlessDenied))
    const listed = everyones?.map((each) => asOwned(kind, each, session.region)) ?? ofKind(kind, outlook.owned)
    const standing = listed.filter(({ resource }) => isStanding(kind, resource))
    return outlook.asTheyWillBe?.(kind, standing) ?? standing
  })
  return (await Promise.all(lists)).flat()
}

function holds(user: OwnedResource, { kind, id, resource }: OwnedResource, outlook: Outlook): boolean {
  const keys = [id, ...(kind.knownAs?.(resource) ?? [])]
  return user.kind
    .dependsOn()
    .filter((dependency) => dependency.kind === kind && !(dependency.optional && outlook.givesUp(user)))
    .some(({ keysOf }) => keysOf?.(user.resource).some((key) => key !== undefined && keys.includes(key)))
}

function explain(holders: readonly OwnedResource[]): string {
  const kind = holders[0]?.kind
  const alike = holders.filter((each) => each.kind === kind)
  const names = alike.map(rowOf).map(({ name, id }) => (name === id ? id : `${name} (${id})`))
  return (
    kind?.explainUse?.(alike.map(({ resource }) => resource)) ?? `it is used by ${kind?.label} ${firstFew(names, 3)}`
  )
}
