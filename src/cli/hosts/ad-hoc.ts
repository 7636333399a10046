// One task on some hosts, as a play that nobody wrote.

import { resolve } from 'node:path'
import { type ExitCode, MusterError } from '../../core/errors.ts'
import type { Emit } from '../../core/events.ts'
import { authored, type Raw } from '../../core/value.ts'
import { limitTerms } from '../../inventory/patterns.ts'
import { plainCloud } from '../../stack/context.ts'
import { createVault } from '../../vault/vault.ts'
import { createFiles } from '../../yaml/files.ts'
import { execute } from '../execute.ts'
import type { Invocation } from '../invocation.ts'
import { prepare } from '../prepare.ts'
import { limited } from './host-choice.ts'
import { stackSource } from './stack-inventory.ts'
import type { ReachFlags, StackLogins } from './stack-logins.ts'

export interface AdHocTask {
  readonly module: string
  readonly args: Raw
}

/** `-a` is JSON or `name=value` text, and may hold templates. */
export function moduleTask(module = 'command', text = ''): AdHocTask {
  if (!/^\s*\{\s*["}]/.test(text)) return { module, args: authored(text) }
  return { module, args: createFiles(createVault([]), () => {}).parse(text, '--args') }
}

/** The command is never a template, and is run by `sh` as on a stack's hosts. */
export const commandTask = (cmd: string): AdHocTask => ({
  module: 'raw',
  args: new Map([
    ['cmd', cmd],
    ['executable', '/bin/sh'],
  ]),
})

export async function runAdHoc(
  { module, args }: AdHocTask,
  pattern: string,
  logins: StackLogins | undefined,
  flags: ReachFlags,
  given: Invocation,
): Promise<ExitCode> {
  const file = resolve('muster exec')
  // No file has the task, so there is no line to point at.
  const emit: Emit = (event) =>
    given.emit(
      'problem' in event && event.problem?.at?.file === file
        ? { ...event, problem: { ...event.problem, at: undefined } }
        : event,
    )
  const invocation = { ...given, emit, config: { ...given.config, runTags: [], skipTags: [] } }
  const onlyStack = logins && !flags.inventory && pattern !== 'localhost'
  const hosts = onlyStack ? limited(logins, pattern, flags.limit).map(({ name }) => name) : pattern
  const play = new Map<Raw, Raw>([
    ['hosts', hosts],
    ['gather_facts', false],
    ['tasks', [new Map<Raw, Raw>([[module, args === '' ? null : args]])]],
  ])
  const source = logins && stackSource(logins)
  const occasion = { mode: 'run', cloud: logins?.cloud ?? plainCloud(invocation, false), source } as const
  const runFlags = { ...flags, limit: onlyStack ? undefined : flags.limit }
  const sources = [{ file, data: [play] }]
  const prepared = await prepare(sources, runFlags, invocation, occasion)
  const matched = prepared.inventory.match(typeof hosts === 'string' ? limitTerms(hosts) : hosts)
  // A mistyped exclusion would otherwise run the task on the very host that it was to spare.
  if (matched.hosts.length === 0 || matched.unknown.length > 0) {
    const isEmpty = prepared.inventory.hosts().length === 0
    throw new MusterError(`"${matched.unknown[0] ?? pattern}" matches no host`, {
      hint: isEmpty ? 'Give an inventory with -i, or a stack.' : 'See the hosts with "muster inventory --graph".',
    })
  }
  return (await execute(prepared, invocation, occasion)).exit
}
