import type { Region } from '../ec2/region.ts'
import { regionOf } from './accounts.ts'
import { ApiError } from './api-error.ts'
import type { AnyHandler } from './handlers.ts'
import type { Service } from './service.ts'

export const jsonService = (name: string, handlers: object): Service => ({
  name,
  global: false,
  contentType: 'application/x-amz-json-1.1',
  codes: { denied: 'AccessDeniedException', serverError: 'InternalServerError' },
  throttled: () => new ApiError('ThrottlingException', 'Rate exceeded'),
  read: ({ target = '', body }) => ({ action: target.split('.')[1] ?? '', parameters: new URLSearchParams({ body }) }),
  knows: (action) => Object.hasOwn(handlers, action),
  encodeError: ({ code, message }) => JSON.stringify({ __type: code, message }),
  carryOut({ action, parameters }, account, region) {
    const handler = (handlers as Record<string, AnyHandler<Region>>)[action]
    return {
      status: 200,
      body: JSON.stringify(handler?.(regionOf(account, region), JSON.parse(parameters.get('body') ?? '')) ?? {}),
    }
  },
})
