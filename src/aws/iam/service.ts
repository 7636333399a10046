import type { Service } from '../runtime/service.ts'
import type { Api } from '../runtime/session.ts'
import type { actions } from './actions.ts'

export type Iam = Api<typeof actions>

export const iamService: Service<typeof actions> = {
  name: 'IAM',
  prefix: 'iam',
  scope: 'global',
  load: () => import('./actions.ts'),
  // IAM publishes no limit. A throttled call is repeated.
  limitOf: () => ({ bucket: 'all', burst: 40, perSecond: 15 }),
  nextPage: ({ IsTruncated, Marker }: { IsTruncated?: boolean; Marker?: string }) =>
    IsTruncated ? { Marker } : undefined,

  lagsToOutwait({ action, code, reason }, { newInIam }) {
    if (code === 'ConcurrentModification') return 4
    const isNew = reason.match(/[\w+=,.@-]+/g)?.some((word) => newInIam.has(word))
    // A trust policy may name a role that is too new to be known.
    if (code === 'MalformedPolicyDocument') return isNew && /invalid principal/i.test(reason) ? 12 : 0
    const expectsIt = !/^(Get|Delete|Detach|Remove)/.test(action) && !/\bpolicy /i.test(reason)
    return code === 'NoSuchEntity' && isNew && expectsIt ? 12 : 0
  },

  goneCodes: ['NoSuchEntity'],
  busyCodes: ['DeleteConflict'],
}
