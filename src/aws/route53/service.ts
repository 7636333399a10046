import type { ListHostedZonesResponse, ListResourceRecordSetsResponse } from '@aws-sdk/client-route-53'
import type { Service } from '../runtime/service.ts'
import type { Api } from '../runtime/session.ts'
import type { actions } from './actions.ts'

export type Route53 = Api<typeof actions>

export const route53Service: Service<typeof actions> = {
  name: 'Route 53',
  prefix: 'route53',
  scope: 'global',
  load: () => import('./actions.ts'),
  limitOf: () => ({ bucket: 'all', burst: 5, perSecond: 5 }),

  nextPage(page: Partial<ListHostedZonesResponse & ListResourceRecordSetsResponse>) {
    if (!page.IsTruncated) return undefined
    if (page.NextMarker) return { Marker: page.NextMarker }
    const { NextRecordName, NextRecordType, NextRecordIdentifier } = page
    return {
      StartRecordName: NextRecordName,
      StartRecordType: NextRecordType,
      StartRecordIdentifier: NextRecordIdentifier,
    }
  },

  lagsToOutwait({ action, code, reason }, { created }) {
    if (code === 'PriorRequestNotComplete' || code === 'ConcurrentModification') return 60
    const isNew = reason.match(/\w+/g)?.some((word) => created.has(word))
    return code === 'NoSuchHostedZone' && isNew && !/^(Get|List|Delete)/.test(action) ? 12 : 0
  },

  goneCodes: ['NoSuchHostedZone'],
  busyCodes: ['HostedZoneNotEmpty'],
}
