// What is known of an instance's host, from its tags and from this machine's state folder.
import { isIP } from 'node:net'
import type { Instance } from '@aws-sdk/client-ec2'
import type { Login } from '../../connection/known-instances.ts'
import type { StackRegion } from '../regions.ts'
import type { HostRecord } from '../state/records.ts'
import { taggedHost } from './host-tags.ts'

export interface KnownHost extends HostRecord {
  /** A pattern can be trusted to take it in or to leave it out. */
  readonly hasAllGroups?: boolean | undefined
}

export type HostFinder = (instance: Instance) => KnownHost

const isAddress = (name: string) => isIP(name) !== 0 || /^(ec2|ip)(-\d+){4}\./.test(name)

/** The tags are the newer word, since a colleague may have run `up` since. Only this machine's own `up` knows better. */
export function hostsKnownAt(sites: readonly StackRegion[], first: 'tags' | 'state'): HostFinder {
  return (instance) => {
    const noted: HostRecord = Object.assign({}, ...sites.map(({ state }) => state.host(instance.InstanceId ?? '')))
    const tagged = taggedHost(instance)
    const pick = <T>(inTags: T | undefined, inState: T | undefined) =>
      first === 'tags' ? (inTags ?? inState) : (inState ?? inTags)
    const host = pick(tagged.name, noted.login?.host)
    const groups = pick(tagged.hasAllGroups ? tagged.groups : undefined, noted.groups)
    const login: Login | undefined =
      host === undefined
        ? undefined
        : {
            sshArguments: [],
            ...noted.login,
            host,
            address: isAddress(host) ? host : (noted.login?.address ?? ''),
            user: pick(tagged.user, noted.login?.user),
            port: pick(tagged.port, noted.login?.port),
            via: pick(tagged.via, noted.login?.via),
          }
    return { ...noted, login, groups: groups ?? tagged.groups, hasAllGroups: groups !== undefined }
  }
}
