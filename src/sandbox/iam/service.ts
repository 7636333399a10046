import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { decodeForm, readForm } from '../api/form.ts'
import type { AnyHandler } from '../api/handlers.ts'
import type { Service } from '../api/service.ts'
import { operationsOf } from '../api/shape.ts'
import { encode, errorResponse, queryReply } from '../api/xml.ts'
import { checkConstraints } from './constraints.ts'
import type { Action, Handlers } from './handlers.ts'
import { inlinePolicyActions } from './inline-policies.ts'
import { instanceProfileActions } from './instance-profiles.ts'
import { managedPolicyActions } from './managed-policies.ts'
import * as operations from './operations.ts'
import { roleActions } from './roles.ts'
import { tagActions } from './tags.ts'

const NAMESPACE = 'https://iam.amazonaws.com/doc/2010-05-08/'

const HANDLERS: Required<Handlers> = {
  ...inlinePolicyActions,
  ...instanceProfileActions,
  ...managedPolicyActions,
  ...roleActions,
  ...tagActions,
}

const { isAction, operation } = operationsOf({ ...operations })

export const iam: Service = {
  name: 'iam',
  global: true,
  codes: { denied: 'AccessDenied', serverError: 'ServiceFailure' },
  throttled: () => new ApiError('Throttling', 'Rate exceeded'),
  read: readForm,
  knows: isAction,
  encodeError: (error) => errorResponse(NAMESPACE, error),

  carryOut({ action, parameters }, account) {
    const shapes = operation(action as Action)
    const request = decodeForm(parameters, shapes.request, 'ValidationError')
    checkConstraints(request as object)
    const reply = (HANDLERS[action as Action] as AnyHandler<Account>)(account, request)
    return { status: 200, body: queryReply(action, NAMESPACE, encode(reply ?? {}, shapes.reply)) }
  },
}
