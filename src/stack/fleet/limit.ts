// Which of a stack's instances `--limit`, `--retry-failed` and `--recreate` take in, before the plays have added them as hosts.
import type { Instance } from '@aws-sdk/client-ec2'
import { addressesOf, instanceName, instances, isLive } from '../../aws/ec2/instance.ts'
import { tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import { firstFew } from '../../core/lists.ts'
import { didYouMean } from '../../core/nearest.ts'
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

type Pattern = NonNullable<RunOptions['limit']>

const SUBSCRIPT = /^[^~].*\[[\d:-]+\]$/

/** Gives those of the instances whose hosts the run is for. One whose host is unknown is left alone. */
export function withinLimit(
  wanted: readonly Instance[],
  verb: string,
  narrowing: Narrowing,
  sites: readonly EnteredRegion[],
  leave: (why: string, instance: Instance) => void,
): Instance[] {
  const { limit, onlyHosts, declared } = narrowing
  if ((!limit && !onlyHosts) || wanted.length === 0) return [...wanted]
  const hostsOf = hostFinder(narrowing, sites)
  const members = everyHost(narrowing, sites, hostsOf)
  const isTaken = limit ? matcher('--limit', limit, members, declared !== undefined).isTaken : () => true
  const isInside = (instance: Instance) =>
    hostsOf(instance).some(({ name }) => isTaken(name) && (onlyHosts?.has(name) ?? true))
  const flag = limit ? '--limit' : '--retry-failed'
  const inside = wanted.filter(isInside)
  for (const instance of wanted.filter((each) => !inside.includes(each))) {
    const why = hostsOf(instance).length > 0 ? `being outside ${flag}` : `since ${flag} cannot tell their hosts`
    leave(`Not ${verb}, ${why}`, instance)
  }
  return inside
}

function everyHost({ inventory, declared }: Narrowing, sites: readonly EnteredRegion[], hostsOf: HostsOf): Member[] {
  const held = sites.flatMap(({ before }) => instancesIn(before).filter(isLive))
  return [...membersOf(inventory), ...(declared?.values() ?? held.flatMap(hostsOf))]
}

type HostsOf = (instance: Instance) => Member[]

function recreation(recreate: Pattern, narrowing: Narrowing, sites: readonly EnteredRegion[]) {
  const findHosts = hostFinder(narrowing, sites)
  // An instance that is no host goes by its Name. Beside an exclusion, it might be the very one that is excluded.
  const goesByName = !recreate.terms.some((term) => term.startsWith('!'))
  const hostsOf: HostsOf = (instance) => {
    const hosts = findHosts(instance)
    return hosts.length === 0 && goesByName ? [{ name: instanceName(instance), groups: [] }] : hosts
  }
  const members = everyHost(narrowing, sites, hostsOf)
  const { isTaken, unknown } = matcher('--recreate', recreate, members, narrowing.declared !== undefined)
  return {
    members,
    unknown,
    isTaken,
    takes: (instance: Instance) => hostsOf(instance).some(({ name }) => isTaken(name)),
  }
}

export const isRecreated = (instance: Instance, narrowing: Narrowing, sites: readonly EnteredRegion[]): boolean =>
  narrowing.recreate !== undefined && recreation(narrowing.recreate, narrowing, sites).takes(instance)

/** Throws if `--recreate` has a name that is no host's or group's, or matches nothing. */
export function requireRecreated(narrowing: Narrowing, sites: readonly EnteredRegion[]): void {
  const { recreate } = narrowing
  if (!recreate) return
  const { members, unknown, isTaken } = recreation(recreate, narrowing, sites)
  if (unknown.length === 0 && members.some(({ name }) => isTaken(name))) return
  const names = [...new Set(members.flatMap(({ name, groups }) => [...groups, name]))]
  throw new MusterError(`--recreate names "${unknown[0] ?? recreate.text}", which matches no host of this stack`, {
    hint:
      didYouMean(unknown[0] ?? recreate.text, names) ?? `Its groups and hosts are: ${firstFew(names, 20) || 'none'}.`,
  })
}

/** Once the plays have run, whether a host was one of those that they were for. */
export function wasTakenIn({ limit, onlyHosts, inventory }: Narrowing): (host: string) => boolean {
  const taken = limit && new Set(inventory.match(limit.terms).hosts)
  return (host) => (taken?.has(host) ?? true) && (onlyHosts?.has(host) ?? true)
}

const membersOf = (inventory: Inventory): Member[] =>
  inventory.hosts().map((name) => ({ name, groups: inventory.groupsOf(name) }))

/** What this run knows comes first, then the instance's tags, then what `up` noted on this machine. */
function hostFinder({ inventory, declared }: Narrowing, sites: readonly EnteredRegion[]) {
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

function matcher(flag: string, { text, terms }: Pattern, members: Member[], inOrder: boolean) {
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
  const taken = new Set(hosts)
  return { isTaken: (name: string) => taken.has(name), unknown }
}
