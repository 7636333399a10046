import { inUse } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Handlers } from './handlers.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'dhcp-options-id': 'DhcpOptionsId',
  key: 'DhcpConfigurations.Key',
  value: 'DhcpConfigurations.Values.Value',
}

export const dhcpOptionActions = {
  CreateDhcpOptions(region, request) {
    const Tags = tagsFor(request, 'dhcp-options')
    const DhcpConfigurations = request.DhcpConfigurations?.map(({ Key, Values }) => ({
      Key,
      Values: Values?.map((Value) => ({ Value })),
    }))
    const OwnerId = region.accountId
    return {
      DhcpOptions: region.dhcpOptions.add((id) => ({ id, DhcpOptionsId: id, OwnerId, DhcpConfigurations, Tags })),
    }
  },

  DescribeDhcpOptions(region, request) {
    const ids = request.DhcpOptionsIds
    const { items, NextToken } = page(region, request, { items: region.dhcpOptions.select(ids), filters: FILTERS, ids })
    return { DhcpOptions: items, NextToken }
  },

  DeleteDhcpOptions(region, { DhcpOptionsId }) {
    const options = region.dhcpOptions.get(DhcpOptionsId)
    if (region.vpcs.all().some((vpc) => vpc.DhcpOptionsId === DhcpOptionsId)) throw inUse(`${DhcpOptionsId} is in use`)
    region.dhcpOptions.remove(options)
  },
} satisfies Handlers
