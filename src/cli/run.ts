import { EXIT } from '../core/errors.ts'
import { listing } from '../engine/plays/listing.ts'
import { plainCloud } from '../stack/context.ts'
import { execute } from './execute.ts'
import { withInvocation } from './invocation.ts'
import type { RunFlags } from './options.ts'
import { prepare } from './prepare.ts'
import { runRequest } from './run-request.ts'

interface Flags extends RunFlags {
  readonly sandbox?: boolean | undefined
  readonly 'syntax-check'?: boolean | undefined
  readonly 'list-hosts'?: boolean | undefined
  readonly 'list-tasks'?: boolean | undefined
  readonly 'list-tags'?: boolean | undefined
}

export const run = (files: readonly string[], flags: Flags) =>
  withInvocation({ ...flags, linePerHost: true }, async (invocation) => {
    const { emit } = invocation
    const occasion = { mode: 'run', cloud: plainCloud(invocation, false) } as const
    const sources = files.map((file) => ({ file }))
    const prepared = await prepare(sources, flags, invocation, flags['syntax-check'] ? { mode: 'check' } : occasion)
    const wanted = { hosts: !!flags['list-hosts'], tasks: !!flags['list-tasks'], tags: !!flags['list-tags'] }
    if (!flags['syntax-check'] && !Object.values(wanted).includes(true)) {
      return (await execute(prepared, invocation, occasion)).exit
    }
    const message = flags['syntax-check']
      ? files.map((file) => `\nplaybook: ${file}`).join('\n')
      : listing(await runRequest(prepared, invocation, occasion), wanted)
    emit({ type: 'notice', message })
    return EXIT.done
  })
