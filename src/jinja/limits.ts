import { heedOften } from '../computing/heed.ts'
import { MusterError } from '../core/errors.ts'

const LIMITS = {
  'items in a generated list': 1_000_000,
  'characters of generated text': 128 * 2 ** 20,
  'loop turns and macro calls in one template': 10_000_000,
  'levels of variables, macros and includes': 200,
  'levels of brackets and blocks': 100,
  'lists in a product': 100,
  'bits in an integer': 100_000,
}

export type Limit = keyof typeof LIMITS

export function checkLimit(limit: Limit, amount: number): void {
  if (amount > LIMITS[limit]) {
    throw new MusterError(`this goes past the limit of ${LIMITS[limit].toLocaleString('en-US')} ${limit}`)
  }
}

let depth = 0

/** Runs `work` one level further in, so that endless recursion ends in an error of ours. */
export function deeper<Result>(work: () => Result): Result {
  heedOften()
  try {
    checkLimit('levels of variables, macros and includes', ++depth)
    return work()
  } finally {
    depth--
  }
}
