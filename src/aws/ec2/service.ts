import type { Filter } from '@aws-sdk/client-ec2'
import { unlessEmpty } from '../../core/lists.ts'
import type { Service } from '../runtime/service.ts'
import type { Api } from '../runtime/session.ts'
import type { actions } from './actions.ts'
import { splitFilters } from './filters.ts'

export type Ec2 = Api<typeof actions>

export const ec2Service: Service<typeof actions> = {
  name: 'EC2',
  prefix: 'ec2',
  scope: 'regional',
  load: () => import('./actions.ts'),

  limitOf(bucket) {
    if (bucket === 'RunInstances' || bucket === 'StartInstances') return { bucket, burst: 5, perSecond: 2 }
    if (bucket === 'TerminateInstances') return { bucket, burst: 100, perSecond: 5 }
    // EC2's burst is 100, and its bucket starts to refill a little after muster's, when the first call arrives.
    if (bucket.endsWith('Tags')) return { bucket, burst: 90, perSecond: 10 }
    return bucket.startsWith('Describe') ? { bucket, burst: 100, perSecond: 20 } : { bucket, burst: 50, perSecond: 5 }
  },

  split(input: { Filters?: Filter[]; Filter?: Filter[] }) {
    // DescribeNatGateways spells it in the singular.
    const field = 'Filter' in input ? 'Filter' : 'Filters'
    return splitFilters(input[field] ?? []).map((filters) => ({ ...input, [field]: unlessEmpty(filters) }))
  },

  nextPage: ({ NextToken }: { NextToken?: string }) => (NextToken ? { NextToken } : undefined),

  lagsToOutwait({ code, reason }, { created, newInIam }) {
    const names = (pattern: RegExp, some: ReadonlySet<string>) => reason.match(pattern)?.some((name) => some.has(name))
    if (/NotFound(Exception)?$|\.Unknown$/.test(code))
      return names(/[a-z]+-[\da-f]{8,}|(?<=')[^']+(?=')/g, created) ? 12 : 0
    if (code !== 'InvalidParameterValue' || !/iam ?instance ?profile/i.test(reason)) return 0
    // A profile that this run did not make may still be new.
    return names(/[\w+=,.@-]+/g, newInIam) ? 36 : 3
  },

  goneCodes: ['*NotFound', '.Unknown', 'InvalidAMIID.Unavailable'],
  busyCodes: ['DependencyViolation', 'VolumeInUse', 'IncorrectState', '.InUse'],
}
