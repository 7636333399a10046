import type { Service } from '../runtime/service.ts'
import type { actions } from './actions.ts'

export const pricingService: Service<typeof actions> = {
  name: 'Pricing',
  prefix: 'pricing',
  scope: 'regional',
  servedFrom: (region) => (region.startsWith('cn-') ? 'cn-northwest-1' : 'us-east-1'),
  isOptional: true,
  load: () => import('./actions.ts'),
  limitOf: () => ({ bucket: 'all', burst: 10, perSecond: 5 }),
  nextPage: ({ NextToken }: { NextToken?: string }) => (NextToken ? { NextToken } : undefined),
  lagsToOutwait: () => 0,
  goneCodes: [],
  busyCodes: [],
}
