import type { Filter, Instance } from '@aws-sdk/client-ec2'
import type { Cloud } from '../../../aws/cloud.ts'
import { LIVE_STATES } from '../../../aws/ec2/instance.ts'
import type { Ec2 } from '../../../aws/ec2/service.ts'
import { ec2Service } from '../../../aws/ec2/service.ts'
import type { Access } from '../../../aws/runtime/access.ts'
import { NoRegion } from '../../../aws/runtime/client.ts'
import { AwsError } from '../../../aws/runtime/errors.ts'
import { accessOf } from '../aws-module.ts'
import type { Settings } from './settings.ts'

/** An instance, with what its reservation and its region add. */
export interface Found extends Instance {
  readonly InstanceId: string
  readonly ReservationId: string | undefined
  readonly OwnerId: string | undefined
  readonly RequesterId: string
  readonly Placement: Instance['Placement'] & { readonly Region: string }
}

async function allRegions(cloud: Cloud, access: Access): Promise<string[]> {
  const ec2 = await cloud.connect(ec2Service, access).catch((error: unknown) => {
    if (error instanceof NoRegion) return cloud.connect(ec2Service, { ...access, region: 'us-east-1' })
    throw error
  })
  return ec2.list('DescribeRegions', {}, (page) => page.Regions?.flatMap(({ RegionName }) => RegionName ?? []))
}

function matching(ec2: Ec2, given: readonly Filter[]): Promise<Found[]> {
  const namesState = given.some(({ Name }) => Name === 'instance-state-name')
  const Filters = namesState ? [...given] : [...given, { Name: 'instance-state-name', Values: LIVE_STATES }]
  return ec2.list('DescribeInstances', { Filters, MaxResults: 1000 }, ({ Reservations = [] }) =>
    Reservations.flatMap(({ Instances = [], ReservationId, OwnerId, RequesterId = '' }) =>
      Instances.map(({ InstanceId = '', Placement, ...instance }) => ({
        ...instance,
        InstanceId,
        ReservationId,
        OwnerId,
        RequesterId,
        Placement: { ...Placement, Region: ec2.region },
      })),
    ),
  )
}

async function searchRegion(ec2: Ec2, { filters, include_filters, exclude_filters }: Settings): Promise<Found[]> {
  const anyOf = async (searches: readonly Filter[][]) =>
    (await Promise.all(searches.map((each) => matching(ec2, each)))).flat()
  const wanted = filters.length > 0 || include_filters.length === 0 ? [filters, ...include_filters] : include_filters
  const [included, excluded] = await Promise.all([anyOf(wanted), anyOf(exclude_filters)])
  const byId = new Map(included.map((instance) => [instance.InstanceId, instance]))
  for (const { InstanceId } of excluded) byId.delete(InstanceId)
  return [...byId.values()]
}

/** In order of id. Terminated instances are left out unless a filter names states. */
export async function search(cloud: Cloud, settings: Settings): Promise<Found[]> {
  const access = accessOf(settings, new Map())
  const regions = settings.regions.length > 0 ? [...new Set(settings.regions)] : await allRegions(cloud, access)
  const searches = regions.map(async (region) => {
    try {
      return await searchRegion(await cloud.connect(ec2Service, { ...access, region }), settings)
    } catch (error) {
      if (!settings.strict_permissions && error instanceof AwsError && error.status === 403) return []
      throw error
    }
  })
  return (await Promise.all(searches)).flat().sort((a, b) => (a.InstanceId < b.InstanceId ? -1 : 1))
}
