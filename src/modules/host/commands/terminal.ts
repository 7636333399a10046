import { PassThrough } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import type { Completed } from '../../../connection/connection.ts'
import { lines, type Script, sh } from '../../../connection/script.ts'
import { onAbort } from '../../../core/abort.ts'
import type { Host } from '../../sdk/host.ts'
import { needs } from '../shared/survey.ts'

// A program that asks for a password may first throw away what has been typed.
const MILLISECONDS_BEFORE_TYPING = 50
const LONGEST_TIMER = 2 ** 31 - 1

/** Runs a program on a terminal of its own, through util-linux's `script`. What is on stdin is typed into it. */
export function inTerminal(words: readonly string[], echo: boolean): Script {
  const inside = sh`SHELL=$MUSTER_SHELL; unset MUSTER_SHELL
stty rows 24 cols 80 ${echo ? 'echo' : '-echo'} && exec ${words}`
  return lines([
    needs('script', "It makes the terminal. Install util-linux's in an earlier task."),
    sh`export MUSTER_SHELL="$SHELL" SHELL=/bin/sh; exec script -q -e -c ${inside.text} /dev/null`,
  ])
}

export interface Conversation {
  readonly output: string
  /** `undefined` if the time ran out, and the program was ended. */
  readonly completed: Completed | undefined
}

/**
 * Runs a script, and types what `answer` returns for each piece of its output. That goes through the script's stdin,
 * so it is never on a command line or in a file. The time limit starts again with each answer.
 */
export async function converse(
  host: Host,
  script: Script,
  answer: (output: string) => readonly string[],
  timeoutSeconds: number,
): Promise<Conversation> {
  const [keyboard, decoder, ending] = [new PassThrough(), new StringDecoder(), new AbortController()]
  const overdue = new Error('no prompt came in time')
  const timer = setTimeout(() => ending.abort(overdue), Math.min(timeoutSeconds * 1000, LONGEST_TIMER))
  const stopListening = onAbort(host.signal, (reason) => ending.abort(reason))
  let output = ''

  function listener(stream: string, bytes: Buffer) {
    if (stream !== 'stdout') return
    const text = decoder.write(bytes)
    output += text
    try {
      for (const line of answer(text)) {
        timer.refresh()
        setTimeout(() => keyboard.writable && keyboard.write(line), MILLISECONDS_BEFORE_TYPING)
      }
    } catch (error) {
      ending.abort(error)
    }
  }

  try {
    host.signal.throwIfAborted()
    const completed = await host.run(script, { stdin: keyboard, listener, signal: ending.signal, foreign: true })
    return { output, completed }
  } catch (error) {
    if (error !== overdue) throw error
    return { output, completed: undefined }
  } finally {
    clearTimeout(timer)
    stopListening()
  }
}
