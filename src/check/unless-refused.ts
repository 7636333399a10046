import { MusterError } from '../core/errors.ts'

/** For what check would like to know and can do without. The run reports the error, if it gets that far. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof MusterError) return undefined
    throw error
  }
}
