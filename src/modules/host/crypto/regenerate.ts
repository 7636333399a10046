import { MusterError } from '../../../core/errors.ts'
import type { Arguments } from '../../sdk/params.ts'
import { boolean, oneOf } from '../../sdk/params.ts'

const POLICIES = ['never', 'fail', 'partial_idempotence', 'full_idempotence', 'always'] as const

/** The parameters that say when a private key may be overwritten. */
export const regenerateParams = (usual: (typeof POLICIES)[number]) => ({
  force: boolean().default(false).describe('The same as `regenerate: always`.'),
  regenerate: oneOf(...POLICIES)
    .default(usual)
    .describe(
      'A key that differs is kept by `never`, is an error with `fail`, and is replaced by the others. One that cannot be read is replaced only by `full_idempotence` and `always`.',
    ),
})

/**
 * How the file compares with the task. `unreadable` is a file whose content is no key, or whose passphrase is another.
 * A file that could not be opened, or a program that did not run, says nothing of the key, and must fail the task before this.
 */
export type KeyFound = 'missing' | 'matches' | 'differs' | 'unreadable'

/** Whether to write a new key. Nothing brings the old one back, so it goes only where the task's words allow it. */
export function needsNewKey(
  { path, force, regenerate }: Arguments<ReturnType<typeof regenerateParams>> & { readonly path: string },
  found: KeyFound,
): boolean {
  if (found === 'missing' || force || regenerate === 'always') return true
  if (found === 'matches') return false
  if (found === 'unreadable') {
    if (regenerate === 'full_idempotence') return true
    throw new MusterError(`unable to read the key in ${path}: it is damaged, or has another passphrase`, {
      hint: 'Give its passphrase. To replace it, set "regenerate: full_idempotence" or "force: true".',
    })
  }
  if (regenerate !== 'fail') return regenerate !== 'never'
  throw new MusterError(`the key in ${path} has the wrong type, size or format`, {
    hint: 'To replace it, set "regenerate: partial_idempotence" or "force: true".',
  })
}
