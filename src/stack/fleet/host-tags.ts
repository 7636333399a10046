// What an instance's tags say of its host, so that any machine knows it.
import { type Tagged, tagOf } from '../../aws/tags.ts'
import { TAG } from '../../core/ownership.ts'
import { holdsSecret } from '../../secrets/secrets.ts'
import { packWords, unpackWords } from '../tagging.ts'

export interface HostIdentity {
  readonly name: string
  readonly groups: readonly string[]
  readonly user?: string | undefined
  readonly port?: number | undefined
  /** Its jump host, if that is one of the stack's. */
  readonly via?: string | undefined
  /** Any other, as `[user@]host[:port]`. Never a command, which would run on whoever read it. */
  readonly jump?: string | undefined
  /** Its stack file has no `ssh_from`, so SSH is open only to the addresses that have run `up`. */
  readonly admitsCallers?: boolean | undefined
  /** It may have keys from a stack file's `authorized_keys`. */
  readonly hasTeamKeys?: boolean | undefined
}

const INCOMPLETE = '...'
const SSH_PORT = 22

export const JUMP_HOST = /^[\w[][\w.@:,[\]-]*$/
const USER = /^\w[\w.@-]*$/

/** Gives the tags, and the parts that they have no room for. Anyone who can list instances reads them, so secrets stay out. */
export function hostTagsOf({ name, groups, user, port, via, jump, admitsCallers, hasTeamKeys }: HostIdentity) {
  const fields = Object.entries({ name, user, via, jump, port: port === SSH_PORT ? undefined : port?.toString() })
  const host = packWords([
    ...(hasTeamKeys ? ['keys=team'] : []),
    ...fields.filter(([, value]) => value && !holdsSecret(value)).map((field) => field.join('=')),
    ...(admitsCallers ? ['from=callers'] : []),
  ])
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

/** As much as the tags say. Anyone with the account can edit them, so what could pass for an option or a command is dropped. */
export function taggedHost(instance: Tagged) {
  const words = unpackWords(tagOf(instance, TAG.host))
  const field = (key: string, form = /./) => {
    const value = words.find((word) => word.startsWith(`${key}=`))?.slice(key.length + 1)
    return value && form.test(value) ? value : undefined
  }
  const packed = tagOf(instance, TAG.groups)
  const groups = unpackWords(packed)
  return {
    name: field('name'),
    groups: groups.filter((group) => group !== INCOMPLETE),
    hasAllGroups: packed !== undefined && !groups.includes(INCOMPLETE),
    user: field('user', USER),
    port: Number(field('port', /^\d{1,5}$/)) || undefined,
    via: field('via', JUMP_HOST),
    jump: field('jump', JUMP_HOST),
    admitsCallers: field('from') === 'callers',
    hasTeamKeys: field('keys') === 'team',
  }
}

/** None unless the tags give both its name and all its groups. */
export function identityIn(instance: Tagged): HostIdentity | undefined {
  const { name, hasAllGroups, ...rest } = taggedHost(instance)
  return name && hasAllGroups ? { name, ...rest } : undefined
}
