// The shell code that muster sends. The long-lived shell keeps its real stdout on 8 and its real stderr on 9,
// and talks to muster in notes: lines that begin with a random marker, which no script can see.
import { Readable } from 'node:stream'
import { MusterError } from '../../core/errors.ts'
import type { RunOptions } from '../connection.ts'
import { printBytes, quote, type Script } from '../script.ts'

/** Fits in a pipe, so that sending it never waits for the script. */
const INLINE_BYTES = 60 * 1024

export function isStreamed(stdin: RunOptions['stdin']): stdin is Buffer | string | Readable {
  return stdin !== undefined && (stdin instanceof Readable || Buffer.byteLength(stdin) > INLINE_BYTES)
}

/** Whatever came before these notes was printed by the login's rc files. The empty line is for `startShell`'s `read`. */
export const greeting = (marker: string): string =>
  `\nexec 8>&1 9>&2 2>/dev/null; echo ${marker} start $$; echo ${marker} start >&9\n`

/** One compound command, so that a request which arrives in part does not run at all. */
export function request(marker: string, script: Script, options: RunOptions): string {
  const { stdin, environment, foreign, precondition } = options
  const bodyOf = ({ text }: Script) => `${exportsOf(environment)}eval ${quote(text)}`
  const body = bodyOf(script)
  const command = isStreamed(stdin) ? fedInPieces(marker, body) : fedAtOnce(stdin, body)
  const run = foreign ? `${relayed(marker, command)}; echo ${marker} end` : `${command}; echo ${marker} end $?`
  const checked =
    precondition && !isStreamed(stdin)
      ? `if ${fedAtOnce(undefined, bodyOf(precondition))}; then ${run}; else echo ${marker} end $?; fi`
      : run
  // Should any of a stream be left unread, the shell ends rather than run it.
  const guard = isStreamed(stdin) ? `; read -r REPLY && [ "$REPLY" = ${marker} ] || exit; unset REPLY` : ''
  return `{ ${checked}; echo ${marker} end >&9${guard}; }\n`
}

/** Only the script gets stderr, so that what the shell says about a killed one stays out of it. */
const subshell = (body: string) => `( ${body} ) 2>&9 5>&- 7>&- 8>&- 9>&-`

function exportsOf(environment: RunOptions['environment']): string {
  let text = ''
  for (const [name, value] of environment ?? []) {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      throw new MusterError(`"${name}" cannot be the name of an environment variable`, {
        hint: 'Use letters, digits and underscores, and no digit first.',
      })
    }
    text += `export ${name}=${quote(value)}; `
  }
  return text
}

function fedAtOnce(stdin: Buffer | string | undefined, body: string): string {
  if (stdin === undefined || stdin.length === 0) return `${subshell(body)} </dev/null`
  return `${printBytes(Buffer.from(stdin)).text} | ${subshell(body)}`
}

/**
 * The feeder asks for each piece, and is answered `PID LENGTH`, then the bytes; length 0 is the end. Nothing is sent
 * unasked, so no reader can take more than its share. If the answers stop, it kills the script before that sees an end.
 */
function fedInPieces(marker: string, body: string): string {
  const children = `$(cat /proc/$1/task/*/children || pgrep -P $1)`
  const feeder = `{ trap : PIPE HUP
    stop() { kill -STOP $1; for child in ${children}; do stop $child; done; kill $1; kill -CONT $1; }
    while echo ${marker} more >&5 && read -r pid length; do
      reader=$pid; [ "$length" = 0 ] && exit; head -c "$length" || break
    done; kill -KILL $$; stop $reader; }`
  // The first answer comes before the script starts, so that the feeder always knows whom to kill.
  const reader = `{ /bin/sh -c 'echo ${marker} reader $PPID'; read -r REPLY || exit; unset REPLY
    ${subshell(body)}; status=$?; echo ${marker} sated; cat >/dev/null; exit $status; }`
  return `{ ${feeder} | ${reader}; } 5>&1`
}

/**
 * The script writes to pipes of its own, so a child that it leaves behind cannot write into a later reply.
 * If one holds them open, muster ends the two `cat`s, and the child's output is thrown away from then on.
 */
function relayed(marker: string, command: string): string {
  const relay = `{ cat || { cat <&6 >/dev/null 7>&- 8>&- 9>&- & }; } 6<&0`
  const notes = `echo ${marker} status $? >&8; echo ${marker} exited; echo ${marker} exited >&9`
  return `{ { ${command}; ${notes}; } 9>&1 >&7 | ${relay} >&9; } 7>&1 | ${relay}`
}
