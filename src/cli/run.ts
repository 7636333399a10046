import { EXIT } from '../core/errors.ts'
import { listing } from '../engine/plays/listing.ts'
import { plainCloud } from '../stack/context.ts'
import { execute } from './execute.ts'
import { stackSource } from './hosts/stack-inventory.ts'
import { type ReachFlags, stackLogins } from './hosts/stack-logins.ts'
import { withInvocation } from './invocation.ts'
import { prepare } from './prepare.ts'
import { runRequest } from './run-request.ts'

interface Flags extends ReachFlags {
  readonly 'syntax-check'?: boolean | undefined
  readonly 'list-hosts'?: boolean | undefined
  readonly 'list-tasks'?: boolean | undefined
  readonly 'list-tags'?: boolean | undefined
}

export const run = (files: readonly string[], flags: Flags) =>
  withInvocation({ ...flags, linePerHost: true }, async (invocation) => {
    const { emit } = invocation
    const logins = flags.stack === undefined ? undefined : await stackLogins(undefined, flags, invocation)
    const source = logins && stackSource(logins)
    const occasion = { mode: 'run', cloud: logins?.cloud ?? plainCloud(invocation, false), source } as const
    const sources = files.map((file) => ({ file }))
    const prepared = await prepare(
      sources,
      flags,
      invocation,
      flags['syntax-check'] ? { mode: 'check', source } : occasion,
    )
    const wanted = { hosts: !!flags['list-hosts'], tasks: !!flags['list-tasks'], tags: !!flags['list-tags'] }
    if (!flags['syntax-check'] && !Object.values(wanted).includes(true)) {
      return (await execute(prepared, invocation, occasion).finally(logins?.recorded)).exit
    }
    const message = flags['syntax-check']
      ? files.map((file) => `\nplaybook: ${file}`).join('\n')
      : listing(await runRequest(prepared, invocation, occasion), wanted)
    emit({ type: 'notice', message })
    return EXIT.done
  })
