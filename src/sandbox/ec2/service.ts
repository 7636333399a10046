import { randomUUID } from 'node:crypto'
import { regionOf } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { decodeForm, readForm } from '../api/form.ts'
import type { AnyHandler } from '../api/handlers.ts'
import type { Service } from '../api/service.ts'
import { element, encode, escapeXml, PROLOGUE, xmlDocument } from '../api/xml.ts'
import type { Request } from './actions/handlers.ts'
import { HANDLERS } from './actions/index.ts'
import { planLaunch } from './actions/launch-plan.ts'
import type { Region } from './region.ts'
import { type Action, isAction, operation } from './wire/shape.ts'

const NAMESPACE = 'http://ec2.amazonaws.com/doc/2016-11-15/'

export const ec2: Service = {
  name: 'ec2',
  global: false,
  codes: { denied: 'UnauthorizedOperation', serverError: 'InternalError' },
  throttled: () => new ApiError('RequestLimitExceeded', 'Request limit exceeded.', 503),
  read: readForm,
  knows: isAction,

  carryOut({ action, parameters }, account, regionName) {
    const region = regionOf(account, regionName)
    const shapes = operation(action as Action)
    const request = decodeForm(parameters, shapes.request)
    if (parameters.get('DryRun') === 'true') {
      // As in EC2, a dry run finds a launch's wrong parameters, but not a lack of capacity.
      if (action === 'RunInstances') planLaunch(region, request as Request<'RunInstances'>, 1)
      throw new ApiError('DryRunOperation', 'The request is allowed, but DryRun is set.', 412)
    }
    const reply = (HANDLERS[action as Action] as AnyHandler<Region>)(region, request)
    const content = element('requestId', randomUUID()) + encode(reply ?? {}, shapes.reply)
    return { status: 200, body: xmlDocument(`${action}Response`, NAMESPACE, content) }
  },

  encodeError({ code, message }) {
    const error = element('Error', element('Code', code) + element('Message', escapeXml(message)))
    return PROLOGUE + element('Response', element('Errors', error) + element('RequestID', randomUUID()))
  },
}
