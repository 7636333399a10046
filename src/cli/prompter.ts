import { Writable } from 'node:stream'
import { MusterError } from '../core/errors.ts'
import type { Prompter } from '../core/prompt.ts'
import { printProblem } from './lost-output.ts'
import type { Screen } from './screen.ts'
import { flushed, hasHungUp, stderr } from './streams.ts'

const ignore = () => {}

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
      const answer = last.then(() => screen.apart(() => askIfSeen(question, hidden, signal)))
      last = answer.catch(() => {})
      return answer
    },
  }
}

async function askIfSeen(question: string, hidden: boolean, signal: AbortSignal): Promise<string> {
  const obstacle = async () =>
    hasHungUp(0) ? 'the terminal has hung up' : (await flushed(stderr)) && "stderr can't be written"
  const answer = (await obstacle()) ? '' : await readAnswer(question, hidden, signal)
  const reason = await obstacle()
  if (!reason) return answer
  const message = `${reason}, so nobody can answer: ${question.trim()}`
  // Where no is the default, the command can go on to its usual end, which names what is still running.
  if (!question.includes('[y/N]')) throw new MusterError(message)
  printProblem({ severity: 'warning', message, hint: 'That counts as no.' })
  return ''
}

async function readAnswer(question: string, hidden: boolean, signal: AbortSignal): Promise<string> {
  const { createInterface } = await import('node:readline/promises')
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() })
  const reader = createInterface({ input: process.stdin, output: hidden ? nowhere : process.stderr, terminal: true })
  // A terminal that hangs up gives errors, to the last attempt to restore its settings.
  if (!process.stdin.listeners('error').includes(ignore)) process.stdin.on('error', ignore)
  // The reader has the terminal in raw mode, where Ctrl-C is only a key.
  reader.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'))
  if (hidden) process.stderr.write(question)
  try {
    const gone = new Promise<string>((resolve) => {
      for (const event of ['close', 'error']) reader.on(event, () => resolve(''))
    })
    const answer = reader.question(question, { signal })
    return await Promise.race([answer, gone, ...(stderr.failure() ? [''] : [])])
  } catch (error) {
    throw signal.aborted ? signal.reason : error
  } finally {
    reader.close()
    if (hidden) process.stderr.write('\n')
  }
}
