import type { Problem } from '../../core/errors.ts'

/** One use of something that muster does not have. */
export interface Lack {
  /** The same for every use, as in `the filter crc32`. */
  readonly what: string
  /** As the rest of check would report it. */
  readonly problem: Problem
}

/** For the list, where one flag is the way out of many things. */
export const ansibleRuns = ({ problem }: Lack): boolean => problem.hint?.startsWith('Add --with-ansible') ?? false

/** It is nearly a name that muster has, so it is more likely a mistake. */
export const isSlip = ({ problem }: Lack): boolean => /^(Did you mean|It is a (test|filter):)/.test(problem.hint ?? '')
