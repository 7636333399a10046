import { regionOf } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { decodeForm, readForm } from '../api/form.ts'
import type { AnyHandler } from '../api/handlers.ts'
import type { Service } from '../api/service.ts'
import { operationsOf } from '../api/shape.ts'
import { encode, errorResponse, queryReply } from '../api/xml.ts'
import type { Region } from '../ec2/region.ts'
import { balancerActions } from './balancers.ts'
import type { Action, Handlers } from './handlers.ts'
import { listenerActions } from './listeners.ts'
import { entityAt, invalid, mergedTags } from './lookups.ts'
import * as operations from './operations.ts'
import { targetGroupActions } from './target-groups.ts'
import { targetActions } from './targets.ts'

const NAMESPACE = 'http://elasticloadbalancing.amazonaws.com/doc/2015-12-01/'

const HANDLERS: Required<Handlers> = {
  ...balancerActions,
  ...listenerActions,
  ...targetGroupActions,
  ...targetActions,

  DescribeTags(region, { ResourceArns = [] }) {
    if (ResourceArns.length > 20) throw invalid('At most 20 resources can be named')
    return {
      TagDescriptions: ResourceArns.map((ResourceArn) => ({ ResourceArn, Tags: entityAt(region, ResourceArn).tags })),
    }
  },

  AddTags(region, { ResourceArns = [], Tags }) {
    for (const entity of ResourceArns.map((arn) => entityAt(region, arn))) entity.tags = mergedTags(entity.tags, Tags)
  },

  RemoveTags(region, { ResourceArns = [], TagKeys = [] }) {
    for (const entity of ResourceArns.map((arn) => entityAt(region, arn))) {
      entity.tags = entity.tags.filter(({ Key = '' }) => !TagKeys.includes(Key))
    }
  },
}

const { isAction, operation } = operationsOf({ ...operations })

export const elb: Service = {
  name: 'elasticloadbalancing',
  global: false,
  codes: { denied: 'AccessDenied', serverError: 'InternalFailure' },
  throttled: () => new ApiError('Throttling', 'Rate exceeded'),
  read: readForm,
  knows: isAction,
  encodeError: (error) => errorResponse(NAMESPACE, error),

  carryOut({ action, parameters }, account, region) {
    const shapes = operation(action as Action)
    const request = decodeForm(parameters, shapes.request, 'ValidationError')
    const reply = (HANDLERS[action as Action] as AnyHandler<Region>)(regionOf(account, region), request)
    return { status: 200, body: queryReply(action, NAMESPACE, encode(reply ?? {}, shapes.reply)) }
  },
}
