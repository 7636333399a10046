import type { Instance, SecurityGroup } from '@aws-sdk/client-ec2'
import { addresses } from '../../aws/ec2/address.ts'
import { exactly } from '../../aws/ec2/filters.ts'
import { instanceName, instances, LIVE_STATES } from '../../aws/ec2/instance.ts'
import { internetGateways } from '../../aws/ec2/internet-gateway.ts'
import { keyPairs } from '../../aws/ec2/key-pair.ts'
import { routeTables } from '../../aws/ec2/route-table.ts'
import { securityGroups } from '../../aws/ec2/security-group.ts'
import { subnets } from '../../aws/ec2/subnet.ts'
import { volumes } from '../../aws/ec2/volume.ts'
import type { Ec2 } from '../../aws/ec2.ts'
import { stackOf } from '../../aws/tags.ts'
import { firstFew } from '../../core/lists.ts'
import { isPlaceholder } from '../../modules/aws/placeholders.ts'
import { type Holding, isA, ofKind } from '../holdings.ts'
import { groupsNamedBy } from './groups.ts'

/** How things will stand by the time that the victims go, where that is not as EC2 lists them now. */
export interface Outlook {
  /** The instances that will be live, given those that are. */
  instances?(live: Instance[]): Instance[]
  /** Whether a group's rules are about to change, so that what they name now is no guide. */
  isChanging?(group: SecurityGroup): boolean
  /** Whether an address may be taken away from under this instance. */
  givesUpAddress(instance: Instance): boolean
}

/**
 * Which of these are still needed by an instance or a group that is staying, and why, by id.
 * EC2 would refuse to delete some of them; a key, an address or a route it would take away from under the instance.
 */
export async function stillNeeded(
  ec2: Ec2,
  victims: readonly Holding[],
  outlook: Outlook,
): Promise<Map<string, string>> {
  const reasons = new Map<string, string>()
  if (victims.length === 0) return reasons
  const doomedGroups = new Set(ofKind(securityGroups, victims).map(({ id }) => id))
  const [live, listedGroups] = await Promise.all([
    instances.list(ec2, exactly({ 'instance-state-name': LIVE_STATES })),
    doomedGroups.size > 0 ? securityGroups.list(ec2, []) : [],
  ])
  const staying = outlook.instances?.(live) ?? live
  const groups = listedGroups.filter((group) => !outlook.isChanging?.(group))
  for (const victim of victims) {
    const users = staying.filter(
      (each) => uses(each, victim) && !(isA(addresses, victim) && outlook.givesUpAddress(each)),
    )
    if (users.length > 0) reasons.set(victim.id, `it is used by ${listUsers(users)}`)
  }

  const holdNamed = (group: SecurityGroup) => {
    for (const id of groupsNamedBy(group).filter((id) => doomedGroups.has(id) && !reasons.has(id))) {
      reasons.set(id, `a rule of the security group ${group.GroupName} (${group.GroupId}) names it`)
      groups.filter(({ GroupId }) => GroupId === id).forEach(holdNamed)
    }
  }
  groups.filter(({ GroupId = '' }) => !doomedGroups.has(GroupId) || reasons.has(GroupId)).forEach(holdNamed)
  return reasons
}

function uses(instance: Instance, victim: Holding): boolean {
  const { InstanceId, VpcId } = instance
  const interfaces = instance.NetworkInterfaces ?? []
  const subnetIds = [instance.SubnetId, ...interfaces.map(({ SubnetId }) => SubnetId)]
  if (isA(keyPairs, victim)) return instance.KeyName === victim.resource.KeyName
  if (isA(addresses, victim)) return victim.resource.InstanceId === InstanceId
  if (isA(volumes, victim)) return (victim.resource.Attachments ?? []).some((each) => each.InstanceId === InstanceId)
  if (isA(subnets, victim)) return subnetIds.includes(victim.id)
  if (isA(routeTables, victim)) {
    return (victim.resource.Associations ?? []).some(({ SubnetId }) => SubnetId && subnetIds.includes(SubnetId))
  }
  if (isA(internetGateways, victim)) return (victim.resource.Attachments ?? []).some((each) => each.VpcId === VpcId)
  const groups = [...(instance.SecurityGroups ?? []), ...interfaces.flatMap(({ Groups = [] }) => Groups)]
  return victim.id === VpcId || groups.some(({ GroupId }) => GroupId === victim.id)
}

function listUsers(users: readonly Instance[]): string {
  const shown = users.map((each) => {
    if (isPlaceholder(each.InstanceId)) return instanceName(each)
    const notes = [
      instanceName(each) !== each.InstanceId && instanceName(each),
      stackOf(each) && `stack ${stackOf(each)}`,
    ].filter(Boolean)
    return notes.length > 0 ? `${each.InstanceId} (${notes.join(', ')})` : instances.idOf(each)
  })
  return firstFew(shown, 3)
}
