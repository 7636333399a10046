import type { SecurityGroup, Subnet } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { securityGroups } from '../../../../aws/ec2/security-group.ts'
import { subnets } from '../../../../aws/ec2/subnet.ts'
import { isPlaceholder, placeholderId } from '../../../../aws/placeholders.ts'
import { NO_DEFAULT_VPC } from '../../../../aws/runtime/errors.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type Aws, inSession } from '../../aws-module.ts'
import { findNamed, plannedToBuildOn } from '../../named.ts'

/** The default VPC's subnets, in the order of their zones' names. */
export async function defaultSubnets({ ec2 }: Aws): Promise<Subnet[]> {
  const all = await ec2.shared('default subnets', (ec2) => subnets.list(ec2, exactly({ 'default-for-az': 'true' })))
  return all.toSorted((a, b) => (a.AvailabilityZone ?? '').localeCompare(b.AvailabilityZone ?? ''))
}

export const defaultSubnet = async (aws: Aws, zone?: string) =>
  (await defaultSubnets(aws)).find(({ AvailabilityZone }) => zone === undefined || AvailabilityZone === zone)

export const findSubnet = (aws: Aws, id: string): Promise<Subnet | undefined> =>
  aws.ec2.shared(`subnet ${id}`, (ec2) => findNamed(inSession(aws, ec2), subnets, id))

export async function requireSubnet(aws: Aws, id: string | undefined, zone: string | undefined): Promise<Subnet> {
  const subnet = await (id ? findSubnet(aws, id) : defaultSubnet(aws, zone))
  if (subnet) return subnet
  if (id) throw new MusterError(`there is no subnet ${id} in ${aws.ec2.region}`)
  const hint = (await defaultSubnet(aws)) ? 'Name a subnet.' : NO_DEFAULT_VPC
  throw new MusterError(`there is no default subnet in ${zone ?? aws.ec2.region}`, { hint })
}

const isGroupId = (text: string): boolean => /^sg-[\da-f]{8,17}$/.test(text) || isPlaceholder(text)

export async function groupsNamed({ ec2 }: Pick<Aws, 'ec2'>, name: string, vpcId?: string): Promise<SecurityGroup[]> {
  const listed = await securityGroups.list(ec2, exactly({ 'group-name': name, 'vpc-id': vpcId }))
  return listed.filter(({ GroupName }) => GroupName === name)
}

/** Ids for a mixture of names and ids. EC2 itself takes names only in the default VPC. */
export function groupIds(aws: Aws, groups: readonly string[], vpcId: string | undefined): Promise<string[]> {
  async function idOf(name: string) {
    const [found] = await aws.ec2.shared(`group ${vpcId} ${name}`, (ec2) => groupsNamed({ ec2 }, name, vpcId))
    if (found) return securityGroups.idOf(found)
    const planned = plannedToBuildOn(aws, securityGroups).findLast(({ GroupName }) => GroupName === name)
    if (planned) return securityGroups.idOf(planned)
    if (aws.task.check && (aws.ec2.created.has(name) || isPlaceholder(vpcId))) return placeholderId('sg')
    throw new MusterError(`there is no security group named "${name}" in ${vpcId ?? aws.ec2.region}`, {
      hint: "A group must be in the VPC of the instance's subnet.",
    })
  }
  return Promise.all(groups.map((group) => (isGroupId(group) ? group : idOf(group))))
}
