import { ApiError } from '../api/api-error.ts'

export const invalidInput = (message: string) => new ApiError('InvalidInput', message)
export const invalidBatch = (problems: readonly string[]) =>
  new ApiError('InvalidChangeBatch', `[${problems.join(', ')}]`)

export function checkLength(
  name: string,
  value: { readonly length: number } | undefined,
  least: number,
  most: number,
): void {
  if (value !== undefined && (value.length < least || value.length > most)) {
    throw invalidInput(`The length of ${name} must be from ${least} to ${most}, not ${value.length}`)
  }
}
