import type { Completed } from '../../../connection/connection.ts'
import { lines, type Script, sh, type Word } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import { quoteWord } from '../../../words/shell-words.ts'
import type { Host } from '../../sdk/host.ts'
import type { ModuleResult } from '../../sdk/module.ts'
import { type Arguments, boolean, text } from '../../sdk/params.ts'
import { withoutFinalNewlines } from '../shared/file-text.ts'
import { durationText, timeText } from './clock.ts'
import { guardParams, guards, outputFields, type Reason, reasonForStop, stop } from './execution.ts'

export const commandParams = {
  ...guardParams,
  stdin: text().describe("The command's input."),
  stdin_add_newline: boolean().default(true),
  strip_empty_ends: boolean().default(true).describe('Drop the newlines at the end of `stdout` and `stderr`.'),
  warn: boolean().describe('From old releases. muster gives no advice about commands, whatever the value.'),
}

type Options = Arguments<typeof commandParams>

/** Runs a program from PATH, never a builtin, and tells one that cannot start from one that fails. */
function execute(words: Word): Script {
  return sh`set -- ${words}
case $1 in */*) [ -e "$1" ] || ${stop('missing')}; [ -f "$1" ] && [ -x "$1" ] || ${stop('forbidden')};;
*) muster_rest=$PATH:
until [ -f "\${muster_rest%%:*}/$1" ] && [ -x "\${muster_rest%%:*}/$1" ]; do
muster_rest=\${muster_rest#*:}; [ -n "$muster_rest" ] || ${stop('missing')}; done;;
esac
exec "$@"`
}

function notRun(reason: Reason, { creates, removes, chdir }: Options, command: Command, check: boolean): Fields {
  const times = { start: null, end: null, delta: null }
  if (reason === 'creates' || reason === 'removes') {
    const [path, state] = reason === 'creates' ? [creates, 'exists'] : [removes, 'does not exist']
    const msg = `${check ? 'Would' : 'Did'} not run command since '${path}' ${state}`
    return { changed: false, rc: 0, msg, ...times, ...outputFields(`skipped, since ${path} ${state}`, '') }
  }
  const failure = { changed: false, failed: true, ...outputFields('', '') }
  if (reason === 'chdir') {
    return { ...failure, ...times, rc: null, msg: `Unable to change directory before execution: ${chdir}` }
  }
  const [rc, why] = reason === 'missing' ? [2, 'No such file or directory'] : [13, 'Permission denied']
  const cmd = typeof command.shown === 'string' ? command.shown : command.shown.map(quoteWord).join(' ')
  return { ...failure, cmd, rc, msg: `Error executing command: ${why}: ${command.program}` }
}

function ran({ status, stdout, stderr }: Completed, start: Date, strip: boolean): Fields {
  const end = new Date()
  const textOf = (bytes: Buffer) => (strip ? withoutFinalNewlines(bytes.toString()) : bytes.toString())
  return {
    changed: true,
    rc: status,
    ...outputFields(textOf(stdout), textOf(stderr)),
    start: timeText(start),
    end: timeText(end),
    delta: durationText(end.getTime() - start.getTime()),
    msg: status === 0 ? '' : 'non-zero return code',
    failed: status !== 0 || undefined,
  }
}

function wouldRun(guarded: boolean): Fields {
  const msg = 'Command would have run if not in check mode'
  const result = { rc: 0, msg, start: null, end: null, delta: null, ...outputFields('', '') }
  return { ...result, changed: guarded, skipped: !guarded || undefined }
}

export interface Command {
  readonly words: Word
  readonly program: string
  /** The result's `cmd`. */
  readonly shown: string | readonly string[]
}

/** The work of both `command` and `shell`. */
export async function runCommand(command: Command, options: Options, host: Host): Promise<ModuleResult> {
  const { stdin, creates, removes } = options
  if (options.warn !== undefined) host.warn('Ansible no longer takes the parameter "warn"', 'Remove it.')
  const result = (fields: Fields) => ({ fields: { cmd: command.shown, ...fields } })
  const guarded = Boolean(creates || removes)
  if (host.check && !guarded) return result(wouldRun(false))

  const start = new Date()
  const input = stdin && options.stdin_add_newline ? `${stdin}\n` : stdin
  const guarding = guards(options)
  const completed = host.check
    ? await host.run(guarding)
    : await host.run(lines([guarding, execute(command.words)]), {
        stdin: input,
        foreign: true,
        followed: true,
        precondition: guarded ? guarding : undefined,
      })
  const reason = reasonForStop(completed)
  if (reason) return result(notRun(reason, options, command, host.check))
  return result(host.check ? wouldRun(true) : ran(completed, start, options.strip_empty_ends))
}
