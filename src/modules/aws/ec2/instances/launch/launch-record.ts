// The tags by which a later run can tell whether an instance was launched from the same words.

import type { Instance } from '@aws-sdk/client-ec2'
import { type Tags, tagOf } from '../../../../../aws/tags.ts'
import { TAG } from '../../../../../core/ownership.ts'
import { shortHash } from '../../../../../core/short-hash.ts'
import type { Request } from '../blueprint.ts'
import { firstInterfaceOf } from '../blueprint.ts'

const digest = (value: unknown) => shortHash(JSON.stringify(value ?? null), 6)

/** The digest of a setting that was not given. */
export const NOT_GIVEN = digest(undefined)

/** Digests of the settings that a listing does not show. */
export type LaunchRecord = Readonly<Partial<Record<'volumes' | 'user_data' | 'spot' | 'public_ip', string>>>

export const recordOf = (request: Request) => ({
  volumes: digest(request.BlockDeviceMappings),
  user_data: digest(request.UserData),
  spot: digest(request.InstanceMarketOptions),
  public_ip: firstInterfaceOf(request)?.AssociatePublicIpAddress?.toString(),
})

export const recordOn = (instance: Instance): LaunchRecord =>
  Object.fromEntries((tagOf(instance, TAG.launch)?.split(' ') ?? []).map((setting) => setting.split('=')))

export const recordTag = (record: LaunchRecord): string =>
  Object.entries(record)
    .filter(([, value]) => value !== undefined)
    .map((setting) => setting.join('='))
    .join(' ')

export function withLaunchRecord(tags: Tags, request: Request): Tags {
  const { ImageId } = request
  const byName = ImageId && !ImageId.startsWith('ami-') ? [[TAG.image, ImageId] as const] : []
  return new Map([...tags, ...byName, [TAG.launch, recordTag(recordOf(request))]])
}
