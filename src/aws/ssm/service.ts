import type { Service } from '../runtime/service.ts'
import type { actions } from './actions.ts'

export const ssmService: Service<typeof actions> = {
  name: 'SSM',
  prefix: 'ssm',
  scope: 'regional',
  load: () => import('./actions.ts'),
  limitOf: () => ({ bucket: 'all', burst: 40, perSecond: 40 }),
  nextPage: ({ NextToken }: { NextToken?: string }) => (NextToken ? { NextToken } : undefined),
  lagsToOutwait: () => 0,
  goneCodes: ['ParameterNotFound', 'ParameterVersionNotFound'],
  busyCodes: [],
}
