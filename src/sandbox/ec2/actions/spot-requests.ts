import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Handlers } from './handlers.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'spot-instance-request-id': 'SpotInstanceRequestId',
  'instance-id': 'InstanceId',
  'launched-availability-zone': 'LaunchedAvailabilityZone',
  state: 'State',
  'status-code': 'Status.Code',
  type: 'Type',
}

export const spotRequestActions = {
  DescribeSpotInstanceRequests(region, request) {
    const ids = request.SpotInstanceRequestIds
    const { items, NextToken } = page(region, request, {
      items: region.spotRequests.select(ids),
      filters: FILTERS,
      ids,
    })
    return { SpotInstanceRequests: items, NextToken }
  },

  DescribeSpotPriceHistory({ world }, { InstanceTypes = [], AvailabilityZone }) {
    const SpotPrice = world.faults.spotPrice?.toString()
    return {
      SpotPriceHistory: SpotPrice
        ? InstanceTypes.map((InstanceType) => ({ InstanceType, AvailabilityZone, SpotPrice }))
        : [],
    }
  },

  /** Leaves the instances running. */
  CancelSpotInstanceRequests(region, { SpotInstanceRequestIds }) {
    const requests = region.spotRequests.getAll(SpotInstanceRequestIds)
    for (const request of requests.filter(({ State }) => State === 'active')) {
      Object.assign(request, { State: 'cancelled', Status: { Code: 'request-canceled-and-instance-running' } })
    }
    return {
      CancelledSpotInstanceRequests: requests.map(({ id }) => ({ SpotInstanceRequestId: id, State: 'cancelled' })),
    }
  },
} satisfies Handlers
