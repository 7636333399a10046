// Which of a stack's instances `--recreate` names.

import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName } from '../../aws/ec2/instance.ts'
import { MusterError } from '../../core/errors.ts'
import { firstFew } from '../../core/lists.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { EnteredRegion } from '../run/entered-region.ts'
import { everyHost, type HostsOf, hostFinder, matcher, type Narrowing, type Pattern } from './narrowing.ts'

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
