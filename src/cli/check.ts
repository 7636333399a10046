import { EXIT } from '../core/errors.ts'
import { offlineSources } from '../stack/file/sources.ts'
import { withInvocation } from './invocation.ts'
import type { RunFlags } from './options.ts'
import { prepare } from './prepare.ts'

export const check = (files: readonly string[], flags: RunFlags) =>
  withInvocation(flags, async (invocation) => {
    const sources = (await Promise.all(files.map((file) => offlineSources(file, invocation.emit)))).flat()
    await prepare(sources, flags, invocation, { mode: 'check' })
    invocation.emit({ type: 'notice', message: `No errors in ${files.join(', ')}.` })
    return EXIT.done
  })
