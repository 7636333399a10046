import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { decodeForm } from '../api/form.ts'
import type { AnyHandler } from '../api/handlers.ts'
import type { Service } from '../api/service.ts'
import { encode, errorResponse, xmlDocument } from '../api/xml.ts'
import { changeActions } from './changes.ts'
import type { Action, Handlers } from './handlers.ts'
import { recordSetActions } from './record-sets.ts'
import { isAction, operation, readRestRequest } from './request.ts'
import { tagActions } from './tags.ts'
import { zoneVpcActions } from './zone-vpcs.ts'
import { zoneActions } from './zones.ts'

const NAMESPACE = 'https://route53.amazonaws.com/doc/2013-04-01/'

const HANDLERS: Required<Handlers> = {
  ...changeActions,
  ...recordSetActions,
  ...tagActions,
  ...zoneActions,
  ...zoneVpcActions,
}

export const route53: Service = {
  name: 'route53',
  global: true,
  codes: { denied: 'AccessDenied', serverError: 'InternalFailure' },
  throttled: () => new ApiError('Throttling', 'Rate exceeded'),
  read: readRestRequest,
  knows: isAction,
  encodeError: (error) => errorResponse(NAMESPACE, error),

  carryOut({ action, parameters }, account) {
    const { http: [, , status = 200] = [], ...shapes } = operation(action as Action)
    const request = decodeForm(parameters, shapes.request, 'InvalidInput')
    const reply = (HANDLERS[action as Action] as AnyHandler<Account>)(account, request) ?? {}
    const headers = typeof reply.Location === 'string' ? { location: reply.Location } : undefined
    return { status, headers, body: xmlDocument(`${action}Response`, NAMESPACE, encode(reply, shapes.reply)) }
  },
}
