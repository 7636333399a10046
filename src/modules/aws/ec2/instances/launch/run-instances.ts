import type { Instance, RunInstancesRequest, TagSpecification } from '@aws-sdk/client-ec2'
import { withImpliedTags } from '../../../../../aws/ec2/batch-tag.ts'
import { instances, isLive } from '../../../../../aws/ec2/instance.ts'
import { spotRequests } from '../../../../../aws/ec2/spot-request.ts'
import { volumes } from '../../../../../aws/ec2/volume.ts'
import { AwsError } from '../../../../../aws/runtime/errors.ts'
import { type Tags, tagList } from '../../../../../aws/tags.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import type { Request, Resolved } from '../blueprint.ts'
import { plannedInstance } from './planned.ts'
import { pairToLaunchWith } from './stand-in-key.ts'

/** What one launch can create. */
export const LAUNCHED_KINDS = [volumes, instances, spotRequests]

interface Launch {
  /** For messages. */
  readonly name: string
  readonly tags: Tags
  readonly count: number
  /** So many are better than none. All of them by default. */
  readonly least?: number | undefined
  readonly token?: string | undefined
}

/** One RunInstances call, which also tags all that it makes. In check mode, what that call would give. */
export async function runInstances(
  aws: Aws,
  resolved: Resolved,
  { name, tags, count, least = count, token }: Launch,
): Promise<Instance[]> {
  if (aws.task.check) return Array.from({ length: count }, () => plannedInstance(aws, resolved, tags))
  const { request } = resolved
  const input = {
    ...launchInput(aws, request, tags, count),
    KeyName: await pairToLaunchWith(aws, request),
    MinCount: least,
    ClientToken: token ?? request.ClientToken,
  }
  try {
    const { Instances = [] } = await aws.ec2.call('RunInstances', input)
    for (const instance of Instances.filter(isLive)) aws.ec2.created.add(instances.idOf(instance))
    return Instances.map(withImpliedTags)
  } catch (error) {
    if (error instanceof AwsError) error.message = cannotLaunch(name, request, `${error.reason} (${error.code})`)
    throw error
  }
}

export const cannotLaunch = (name: string, { InstanceType }: Request, why: string): string =>
  `cannot launch ${name}${InstanceType ? ` (${InstanceType})` : ''}: ${why}`

export function launchInput(aws: Aws, given: Request, tags: Tags, count: number): RunInstancesRequest {
  const { standInKey: _standInKey, ...request } = given
  return { ...request, MinCount: count, MaxCount: count, TagSpecifications: tagSpecifications(aws, request, tags) }
}

function tagSpecifications({ stack }: Aws, request: Request, tags: Tags): TagSpecification[] | undefined {
  if (tags.size === 0) return undefined
  // EC2 tags all of a launch's volumes alike. Those that are not meant to stay go with the instance anyway.
  const keeps = stack && request.BlockDeviceMappings?.some(({ Ebs }) => Ebs?.DeleteOnTermination === false)
  return [
    { ResourceType: 'instance', Tags: tagList(tags) },
    { ResourceType: 'volume', Tags: tagList(keeps ? [...tags, [TAG.keep, 'true']] : tags) },
    ...(request.InstanceMarketOptions
      ? [{ ResourceType: 'spot-instances-request' as const, Tags: tagList(tags) }]
      : []),
  ]
}
