import type { Instance } from '@aws-sdk/client-ec2'
import { tagOf } from '../../../../aws/tags.ts'
import { TAG } from '../../../../core/ownership.ts'
import { shortHash } from '../../../../core/short-hash.ts'
import { type Request, subnetIdOf } from './blueprint.ts'

const digest = (value: unknown) => shortHash(JSON.stringify(value ?? null), 6)

const unseenSettings = (request: Request) => [
  `volumes=${digest(request.BlockDeviceMappings)}`,
  `user_data=${digest(request.UserData)}`,
  `spot=${digest(request.InstanceMarketOptions)}`,
]

/** The tags by which a later run can tell whether an instance was launched from the same words. */
export function launchRecord(request: Request): [string, string][] {
  const { ImageId } = request
  const byName: [string, string][] = ImageId && !ImageId.startsWith('ami-') ? [[TAG.image, ImageId]] : []
  return [...byName, [TAG.launch, unseenSettings(request).join(' ')]]
}

/** How an instance differs from the request in ways that only a new instance can mend. */
export function driftOf(instance: Instance, request: Request): string[] {
  // A newer image behind the same name is no difference.
  const image =
    request.ImageId === instance.ImageId ? instance.ImageId : (tagOf(instance, TAG.image) ?? instance.ImageId)
  const compared = [
    ['image', image, request.ImageId],
    ['type', instance.InstanceType, request.InstanceType],
    ['key', instance.KeyName, request.KeyName],
    ['subnet', instance.SubnetId, subnetIdOf(request)],
    ['zone', instance.Placement?.AvailabilityZone, request.Placement?.AvailabilityZone],
  ]
  const recorded = tagOf(instance, TAG.launch)?.split(' ')
  return [
    ...compared.flatMap(([what, found, wanted]) =>
      wanted && found !== wanted ? `${what}: ${found ?? 'none'} -> ${wanted}` : [],
    ),
    ...unseenSettings(request).flatMap((setting) =>
      recorded?.includes(setting) === false ? `${setting.split('=')[0]} changed` : [],
    ),
  ]
}
