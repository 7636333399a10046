// Matching a host pattern to a stack's instances, before the plays have added them as hosts.
import type { Instance } from '@aws-sdk/client-ec2'
import { addressesOf, instances, isLive } from '../../aws/ec2/instance.ts'
import { tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import type { RunOptions } from '../../engine/run-state.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { type Member, matchMembers } from '../../inventory/members.ts'
import { CONNECTION_VARIABLES } from '../../playbook/connection-settings.ts'
import type { DeclaredHost } from '../file/evaluate.ts'
import { instancesIn } from '../owned.ts'
import type { EnteredRegion } from '../run/entered-region.ts'
import { identityIn } from './host-tags.ts'

export interface Narrowing extends Pick<RunOptions, 'limit' | 'onlyHosts'> {
  readonly inventory: Inventory
  /** A stack file's hosts, by their Name tags. */
  readonly declared: ReadonlyMap<string, DeclaredHost> | undefined
  readonly recreate: Pattern | undefined
}

export type Pattern = NonNullable<RunOptions['limit']>

const SUBSCRIPT = /^[^~].*\[[\d:-]+\]$/

export function everyHost(
  { inventory, declared }: Narrowing,
  sites: readonly EnteredRegion[],
  hostsOf: HostsOf,
): Member[] {
  const held = sites.flatMap(({ before }) => instancesIn(before).filter(isLive))
  return [...membersOf(inventory), ...(declared?.values() ?? held.flatMap(hostsOf))]
}

export type HostsOf = (instance: Instance) => Member[]

const membersOf = (inventory: Inventory): Member[] =>
  inventory.hosts().map((name) => ({ name, groups: inventory.groupsOf(name) }))

/** What this run knows comes first, then the instance's tags, then what `up` noted on this machine. */
export function hostFinder({ inventory, declared }: Narrowing, sites: readonly EnteredRegion[]) {
  const byAddress = new Map<unknown, Member[]>()
  for (const member of membersOf(inventory)) {
    const variables = inventory.variablesOf(member.name)
    const address = CONNECTION_VARIABLES.host.map((name) => variables.get(name)).find(Boolean) ?? member.name
    byAddress.set(address, [...(byAddress.get(address) ?? []), member])
  }
  return (instance: Instance): Member[] => {
    const inFile = declared?.get(tagOf(instance, 'Name') ?? '')
    const inInventory = addressesOf(instance).flatMap((address) => byAddress.get(address) ?? [])
    if (inFile || inInventory.length > 0) return inFile ? [inFile] : inInventory
    const tagged = identityIn(instance)
    const { login, groups } = sites[0]?.state.host(instances.idOf(instance)) ?? {}
    return tagged ? [tagged] : login && groups ? [{ name: login.host, groups }] : []
  }
}

export function matcher(flag: string, { text, terms }: Pattern, members: Member[], inOrder: boolean) {
  if (!inOrder && terms.some((term) => SUBSCRIPT.test(term))) {
    throw new MusterError(`${flag} ${text} goes by the order of hosts, which is not known until they are added`, {
      hint: 'Name the hosts, or a group.',
    })
  }
  const { hosts, unknown } = matchMembers(members, terms)
  // A mistyped exclusion would let in the very hosts that it was to spare.
  const mistyped = unknown.find((name) => terms.includes(`!${name}`))
  if (mistyped !== undefined) {
    throw new MusterError(`${flag} excludes "${mistyped}", which is no host or group of this stack`, {
      hint: `Its groups are: ${[...new Set(members.flatMap(({ groups }) => groups))].sort().join(', ')}.`,
    })
  }
  // A pattern takes a name that a group and a host share for the group's. The host may have been meant, so it is spared too.
  const taken = new Set(hosts.filter((name) => !terms.includes(`!${name}`)))
  return { isTaken: (name: string) => taken.has(name), unknown }
}
