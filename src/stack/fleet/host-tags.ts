// What an instance's tags say of its host, so that any machine knows it.
import { type Tagged, tagOf } from '../../aws/tags.ts'
import { TAG } from '../../core/ownership.ts'
import { holdsSecret } from '../../secrets/secrets.ts'
import { packWords, unpackWords } from '../tagging.ts'

export interface HostIdentity {
  readonly name: string
  readonly groups: readonly string[]
  readonly user?: string | undefined
  /** The jump host, by its name in the stack or as `[user@]host[:port]`. Never a command, which would run on whoever read it. */
  readonly via?: string | undefined
}

const INCOMPLETE = '...'

/** Gives the tags, and the parts that they have no room for. Anyone who can list instances reads them, so secrets stay out. */
export function hostTagsOf({ name, groups, user, via }: HostIdentity) {
  const fields = Object.entries({ name, user, via }).filter(([, value]) => value && !holdsSecret(value))
  const host = packWords(fields.map((field) => field.join('=')))
  const open = groups.filter((group) => !holdsSecret(group)).sort()
  // Half of its groups could put a host inside a limit that excludes it, so the tag says that there are more.
  const isWhole = open.length === groups.length && packWords(open).leftOut.length === 0
  const inGroups = packWords(isWhole ? open : [INCOMPLETE, ...open])
  const tags = new Map([
    [TAG.host, host.value],
    [TAG.groups, inGroups.value],
  ])
  return { tags, leftOut: [...host.leftOut, ...inGroups.leftOut] }
}

/** None unless the tags give both its name and all its groups. */
export function identityIn(instance: Tagged): HostIdentity | undefined {
  const words = unpackWords(tagOf(instance, TAG.host))
  const field = (key: string) => words.find((word) => word.startsWith(`${key}=`))?.slice(key.length + 1)
  const [name, packed] = [field('name'), tagOf(instance, TAG.groups)]
  const groups = unpackWords(packed)
  if (!name || packed === undefined || groups.includes(INCOMPLETE)) return undefined
  return { name, groups, user: field('user'), via: field('via') }
}
