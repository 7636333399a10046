import type { Service } from '../runtime/service.ts'
import type { actions } from './actions.ts'

export const secretsService: Service<typeof actions> = {
  name: 'Secrets Manager',
  prefix: 'secretsmanager',
  scope: 'regional',
  load: () => import('./actions.ts'),
  limitOf: () => ({ bucket: 'all', burst: 100, perSecond: 100 }),
  nextPage: ({ NextToken }: { NextToken?: string }) => (NextToken ? { NextToken } : undefined),
  lagsToOutwait: () => 0,
  goneCodes: ['ResourceNotFoundException'],
  busyCodes: [],
}
