import { ApiError } from '../api/api-error.ts'

export const invalidValue = (message: string) => new ApiError('InvalidParameterValue', message)
export const invalidCombination = (message: string) => new ApiError('InvalidParameterCombination', message)
export const inUse = (message: string) => new ApiError('DependencyViolation', message)
export const missing = (name: string) =>
  new ApiError('MissingParameter', `The request must contain the parameter ${name}`)

export function given<T>(value: T | undefined, name: string): T {
  if (value === undefined || value === '') throw missing(name)
  return value
}
