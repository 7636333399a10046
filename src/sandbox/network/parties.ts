// The API's records, as the network sees them.
import { TAG } from '../../core/ownership.ts'
import { rulesOf } from '../ec2/actions/group-rules.ts'
import type { Instance, NetworkInterface } from '../ec2/records.ts'
import type { Region } from '../ec2/region.ts'
import type { Party } from './admission.ts'

/** Rules are written for a real default VPC, whose block is always this one. */
const asOnAws = (address: string) => address.replace(/^\d+\.\d+/, '172.31')

export function partyOf(region: Region, name: string, interfaces: readonly NetworkInterface[]): Party {
  return {
    name,
    addresses: interfaces.flatMap(({ PrivateIpAddress: address, subnet }) =>
      subnet.vpc.IsDefault ? [address, asOnAws(address)] : [address],
    ),
    groups: (interfaces[0]?.groups ?? []).map((group) => ({
      id: group.id,
      name: group.GroupName,
      isPretended: group.GroupName === 'default' || group.improvised === true,
      rules: rulesOf(region, group),
    })),
  }
}

export function partyOfInstance(region: Region, { id, Tags = [], interfaces }: Instance): Party {
  const tag = (key: string) => Tags.find(({ Key }) => Key === key)?.Value
  return partyOf(region, /^name=(\S+)/.exec(tag(TAG.host) ?? '')?.[1] ?? tag('Name') ?? id, interfaces.slice(0, 1))
}
