// Which of a stack's instances `--limit` and `--retry-failed` take in.

import type { Instance } from '@aws-sdk/client-ec2'
import type { EnteredRegion } from '../run/entered-region.ts'
import { everyHost, hostFinder, matcher, type Narrowing } from './narrowing.ts'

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

/** Once the plays have run, whether a host was one of those that they were for. */
export function wasTakenIn({ limit, onlyHosts, inventory }: Narrowing): (host: string) => boolean {
  const taken = limit && new Set(inventory.match(limit.terms).hosts)
  return (host) => (taken?.has(host) ?? true) && (onlyHosts?.has(host) ?? true)
}
