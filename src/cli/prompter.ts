import { Writable } from 'node:stream'
import { MusterError } from '../core/errors.ts'
import type { Prompter } from '../core/prompt.ts'
import type { Screen } from './outputs.ts'

/** Asks on stderr, which keeps stdout for results. Questions take turns. */
export function terminalPrompter(screen: Screen, signal: AbortSignal): Prompter {
  const interactive = Boolean(process.stdin.isTTY)
  let last: Promise<unknown> = Promise.resolve()
  return {
    interactive,
    ask(question, { hidden = false } = {}) {
      if (!interactive) {
        return Promise.reject(new MusterError(`there is no terminal on which to ask: ${question.trim()}`))
      }
      const answer = last.then(() => screen.apart(() => readAnswer(question, hidden, signal)))
      last = answer.catch(() => {})
      return answer
    },
  }
}

async function readAnswer(question: string, hidden: boolean, signal: AbortSignal): Promise<string> {
  const { createInterface } = await import('node:readline/promises')
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() })
  const reader = createInterface({ input: process.stdin, output: hidden ? nowhere : process.stderr, terminal: true })
  // The reader has the terminal in raw mode, where Ctrl-C is only a key.
  reader.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'))
  if (hidden) process.stderr.write(question)
  try {
    const closed = new Promise<string>((resolve) => reader.once('close', () => resolve('')))
    return await Promise.race([reader.question(question, { signal }), closed])
  } catch (error) {
    throw signal.aborted ? signal.reason : error
  } finally {
    reader.close()
    if (hidden) process.stderr.write('\n')
  }
}
