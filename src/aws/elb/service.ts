import { ignoring } from '../runtime/errors.ts'
import type { Service } from '../runtime/service.ts'
import type { Api } from '../runtime/session.ts'
import type { actions } from './actions.ts'

export type Elb = Api<typeof actions>

/** The refusals seldom name what they miss, so each is outwaited if the run has made anything of that kind. */
const NEW_IDS = new Map([
  ['LoadBalancerNotFound', /^(app|net)\//],
  ['ListenerNotFound', /^(app|net)\//],
  ['TargetGroupNotFound', /^targetgroup\//],
  ['SubnetNotFound', /^subnet-/],
  ['InvalidSubnet', /^igw-/],
  ['InvalidSecurityGroup', /^sg-/],
  ['AllocationIdNotFound', /^eipalloc-/],
  ['InvalidTarget', /^i-/],
])

export const elbService: Service<typeof actions> = {
  name: 'Elastic Load Balancing v2',
  prefix: 'elasticloadbalancing',
  scope: 'regional',
  load: () => import('./actions.ts'),

  limitOf(action) {
    if (action.startsWith('Describe')) return { bucket: 'read', burst: 40, perSecond: 10 }
    if (action.endsWith('Targets')) return { bucket: 'registration', burst: 20, perSecond: 4 }
    if (/^(CreateLoadBalancer|SetSubnets)$/.test(action)) return { bucket: 'heavy', burst: 10, perSecond: 0.2 }
    return { bucket: 'change', burst: 20, perSecond: 3 }
  },

  nextPage: ({ NextMarker }: { NextMarker?: string }) => (NextMarker ? { Marker: NextMarker } : undefined),

  lagsToOutwait({ action, code, reason }, { created }) {
    if (code === 'PriorRequestNotComplete') return 12
    if (/^(Delete|Deregister|Describe(LoadBalancers|TargetGroups|Tags)$)/.test(action)) return 0
    const isNew = (id: string) => NEW_IDS.get(code)?.test(id) || (id.startsWith('vpc-') && reason.includes(id))
    return [...created].some(isNew) ? 12 : 0
  },

  goneCodes: ['LoadBalancerNotFound', 'TargetGroupNotFound'],
  busyCodes: ['ResourceInUse'],
}

export const ifGone = ignoring(...elbService.goneCodes)

/** The end of an ARN, as in `app/shop/50dc6c495c0c9188`. A plan's placeholder is its own id. */
export const idInArn = (arn = ''): string => arn.replace(/^.*:(loadbalancer\/)?/, '')
