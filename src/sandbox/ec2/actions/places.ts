import type { _InstanceType } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { invalidValue } from '../errors.ts'
import { applyFilters } from '../filters.ts'
import { architectureOf, isInstanceType, zonesOffering } from '../instance-types.ts'
import type { Handlers } from './handlers.ts'
import { zoneId, zoneOf } from './lookups.ts'

/** Those that every account has. The sandbox also serves any other that a request is signed for. */
const REGIONS = [
  ...['ap-northeast-1', 'ap-northeast-2', 'ap-northeast-3', 'ap-south-1', 'ap-southeast-1', 'ap-southeast-2'],
  ...['ca-central-1', 'eu-central-1', 'eu-north-1', 'eu-west-1', 'eu-west-2', 'eu-west-3', 'sa-east-1'],
  ...['us-east-1', 'us-east-2', 'us-west-1', 'us-west-2'],
]

const REGION_FILTERS = { 'region-name': 'RegionName', endpoint: 'Endpoint', 'opt-in-status': 'OptInStatus' }

const ZONE_FILTERS = {
  'group-name': 'GroupName',
  'network-border-group': 'NetworkBorderGroup',
  'opt-in-status': 'OptInStatus',
  'region-name': 'RegionName',
  state: 'State',
  'zone-id': 'ZoneId',
  'zone-name': 'ZoneName',
  'zone-type': 'ZoneType',
}

export const placeActions = {
  DescribeRegions(region, { RegionNames, Filters }) {
    const known = [...new Set([...REGIONS, region.name])]
    const regions = (RegionNames ?? known).map((RegionName) => {
      if (!known.includes(RegionName)) throw invalidValue(`Invalid region: [${RegionName}]`)
      return { RegionName, Endpoint: `ec2.${RegionName}.amazonaws.com`, OptInStatus: 'opt-in-not-required' }
    })
    return { Regions: applyFilters(regions, Filters, REGION_FILTERS) }
  },

  DescribeAvailabilityZones(region, { ZoneNames, ZoneIds, Filters }) {
    const named =
      ZoneNames?.map((AvailabilityZone) => zoneOf(region, { AvailabilityZone })) ??
      ZoneIds?.map((AvailabilityZoneId) => zoneOf(region, { AvailabilityZoneId }))
    const zones = region.zones
      .filter((zone) => !named || named.includes(zone))
      .map((ZoneName) => ({
        ZoneName,
        ZoneId: zoneId(region, ZoneName),
        ZoneType: 'availability-zone',
        State: 'available' as const,
        OptInStatus: 'opt-in-not-required' as const,
        RegionName: region.name,
        GroupName: region.name,
        NetworkBorderGroup: region.name,
        Messages: [],
      }))
    return { AvailabilityZones: applyFilters(zones, Filters, ZONE_FILTERS) }
  },

  /** The sandbox has no list of types, so it answers only for those that a call names. */
  DescribeInstanceTypes(_region, { InstanceTypes }) {
    if (!InstanceTypes) throw invalidValue('The sandbox needs InstanceTypes')
    const unknown = InstanceTypes.find((type) => !isInstanceType(type))
    if (unknown) throw new ApiError('InvalidInstanceType', `The instance type ${unknown} does not exist`)
    return {
      InstanceTypes: InstanceTypes.map((InstanceType) => ({
        InstanceType,
        ProcessorInfo: { SupportedArchitectures: [architectureOf(InstanceType)] },
      })),
    }
  },

  DescribeInstanceTypeOfferings(region, { LocationType = 'region', Filters }) {
    const types = Filters?.find(({ Name }) => Name === 'instance-type')?.Values
    if (!types) throw invalidValue('The sandbox needs the filter instance-type')
    const offerings = types.flatMap((type) => {
      const places = zonesOffering(region, type).map((zone) =>
        LocationType === 'region' ? region.name : LocationType === 'availability-zone' ? zone : zoneId(region, zone),
      )
      return [...new Set(places)].map((Location) => ({ InstanceType: type as _InstanceType, LocationType, Location }))
    })
    const paths = { 'instance-type': 'InstanceType', location: 'Location' }
    return { InstanceTypeOfferings: applyFilters(offerings, Filters, paths) }
  },
} satisfies Handlers
