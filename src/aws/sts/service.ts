import type { Service } from '../runtime/service.ts'
import type { actions } from './actions.ts'

export const loadSts = () => import('./actions.ts')

export const stsService: Service<typeof actions> = {
  name: 'STS',
  prefix: 'sts',
  scope: 'regional',
  load: loadSts,
  limitOf: () => ({ bucket: 'all', burst: 50, perSecond: 50 }),
  nextPage: () => undefined,
  lagsToOutwait: () => 0,
  goneCodes: [],
  busyCodes: [],
}
