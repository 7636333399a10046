// All that can be found out about a launch without making it.

import { exactly } from '../../../../../aws/ec2/filters.ts'
import { findImage } from '../../../../../aws/ec2/image-names.ts'
import { whyNotOffered } from '../../../../../aws/ec2/instance-types.ts'
import { keyPairs } from '../../../../../aws/ec2/key-pair.ts'
import { securityGroups } from '../../../../../aws/ec2/security-group.ts'
import { isPlaceholder } from '../../../../../aws/placeholders.ts'
import { AwsError, unlessDenied } from '../../../../../aws/runtime/errors.ts'
import { LONGEST_TAG_KEY, LONGEST_TAG_VALUE, MOST_TAGS, type Tags } from '../../../../../aws/tags.ts'
import { isReservedTag } from '../../../../../core/ownership.ts'
import { type Aws, inSession } from '../../../aws-module.ts'
import { findNamed, planned } from '../../../named.ts'
import { groupsOf, type Resolved } from '../blueprint.ts'
import type { Choice } from './choices.ts'
import { withLaunchRecord } from './launch-record.ts'
import { launchInput } from './run-instances.ts'

export const DOOMED_LAUNCH = 'this launch will be refused: '

/** The instance that is to be replaced may be the very thing that is in the way. */
const FREED_BY_TERMINATION = /\.InUse$|^InsufficientFreeAddresses|(Instance|Vcpu|Volume)LimitExceeded$|CountExceeded$/

/** Why every choice is sure to be refused, if that is so. A plan makes only the look-ups, as it may send no DryRun. */
export async function launchObstacle(aws: Aws, choices: readonly Choice[], tags: Tags): Promise<string | undefined> {
  let first: string | undefined
  for (const { request, resolve } of choices) {
    const obstacle = await obstacleTo(aws, await resolve(), withLaunchRecord(tags, request))
    first ??= obstacle
    // Only this refusal would send the launch on to its next choice.
    if (!obstacle?.endsWith('(Unsupported)')) return obstacle
  }
  return first
}

async function obstacleTo(aws: Aws, resolved: Resolved, tags: Tags): Promise<string | undefined> {
  const alike = JSON.stringify([resolved.request, [...tags].filter(([key]) => key !== 'Name' && !isReservedTag(key))])
  return tagObstacle(tags) ?? aws.ec2.shared(`launch ${alike}`, (ec2) => askEc2(inSession(aws, ec2), resolved, tags))
}

async function askEc2(aws: Aws, resolved: Resolved, tags: Tags): Promise<string | undefined> {
  const looks = [typeObstacle, imageObstacle, keyObstacle, groupObstacle]
  // A look-up that the credentials may not make is done without.
  const found = await Promise.all(looks.map((look) => look(aws, resolved).catch(unlessDenied)))
  return found.find(Boolean) ?? (aws.task.check ? undefined : dryRunObstacle(aws, resolved, tags))
}

function tagObstacle(tags: Tags): string | undefined {
  if (tags.size > MOST_TAGS) return `it would have ${tags.size} tags with muster's own, and EC2 takes ${MOST_TAGS}`
  for (const [key, value] of tags) {
    if (key === '' || /^aws:/i.test(key) || [...key].length > LONGEST_TAG_KEY) return `EC2 takes no tag named "${key}"`
    if ([...value].length > LONGEST_TAG_VALUE) return `the tag ${key} is longer than ${LONGEST_TAG_VALUE} characters`
  }
  return undefined
}

async function typeObstacle({ ec2 }: Aws, { request: { InstanceType: type }, subnet }: Resolved) {
  return type && whyNotOffered(ec2, type, subnet?.AvailabilityZone)
}

async function imageObstacle({ ec2 }: Aws, { request }: Resolved) {
  const { ImageId: id, InstanceType, BlockDeviceMappings = [] } = request
  if (!id || id.startsWith('resolve:ssm:') || isPlaceholder(id)) return undefined
  const image = await findImage(ec2, id, InstanceType).catch((error) => {
    if (!(error instanceof AwsError && error.code.startsWith('InvalidAMIID'))) throw error
  })
  if (!image) return `there is no image ${id} in ${ec2.region}`
  for (const { DeviceName, Ebs } of BlockDeviceMappings) {
    const least = image.BlockDeviceMappings?.find((each) => each.DeviceName === DeviceName)?.Ebs?.VolumeSize ?? 1
    const size = Ebs?.SnapshotId ? undefined : Ebs?.VolumeSize
    if (size !== undefined && size < least) return `the volume ${DeviceName} needs ${least} GiB or more, not ${size}`
  }
  return undefined
}

async function keyObstacle(aws: Aws, { request: { KeyName: name } }: Resolved) {
  if (!name || aws.ec2.created.has(name)) return undefined
  const pairs = [...(await keyPairs.list(aws.ec2, exactly({ 'key-name': name }))), ...planned(aws, keyPairs)]
  return pairs.some(({ KeyName }) => KeyName === name) ? undefined : `there is no key pair "${name}"`
}

async function groupObstacle(aws: Aws, { request, subnet }: Resolved) {
  for (const id of groupsOf(request)) {
    const group = await findNamed(aws, securityGroups, id)
    if (!group) return `there is no security group ${id}`
    if (subnet && group.VpcId && group.VpcId !== subnet.VpcId) {
      return `the security group ${id} is not in the VPC of the subnet ${subnet.SubnetId}`
    }
  }
  return undefined
}

/** EC2's own verdict on the permissions, and on whatever else it checks. */
async function dryRunObstacle(aws: Aws, { request }: Resolved, tags: Tags): Promise<string | undefined> {
  try {
    await aws.ec2.call('RunInstances', { ...launchInput(aws, request, tags, 1), ClientToken: undefined, DryRun: true })
  } catch (error) {
    if (!(error instanceof AwsError)) throw error
    if (error.code !== 'DryRunOperation' && !FREED_BY_TERMINATION.test(error.code)) {
      return `${error.reason} (${error.code})`
    }
  }
  return undefined
}
