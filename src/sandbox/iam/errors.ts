import { ApiError } from '../api/api-error.ts'

export const noSuchEntity = (message: string) => new ApiError('NoSuchEntity', message, 404)
export const alreadyExists = (message: string) => new ApiError('EntityAlreadyExists', message, 409)
export const deleteConflict = (message: string) => new ApiError('DeleteConflict', message, 409)
export const limitExceeded = (quota: string, limit: number) =>
  new ApiError('LimitExceeded', `Cannot exceed quota for ${quota}: ${limit}`, 409)
export const invalidInput = (message: string) => new ApiError('InvalidInput', message)

export const violation = (member: string, constraint: string) =>
  new ApiError(
    'ValidationError',
    `1 validation error detected: Value at '${member}' failed to satisfy constraint: Member must ${constraint}`,
  )
