// What follows from output that did not arrive: one message, a second route for what matters, and the exit code.
import { EXIT, messageOf, type Problem } from '../core/errors.ts'
import { type Event, isTrouble } from '../core/events.ts'
import { renderProblem } from '../report/problem.ts'
import { plain } from '../report/style.ts'
import { readerLeft, stderr, stdout } from './streams.ts'

let isResult = true
let hasGaps = false
let announced = false

/** Whether the command is run for what it prints, and not for what it does. */
export function setOutputIsResult(value: boolean): void {
  isResult = value
}

export function noteGap(): void {
  hasGaps = true
}

function hasLostResult(): boolean {
  const failure = stdout.failure()
  return isResult && (hasGaps || (failure !== undefined && !readerLeft(failure)))
}

export const exitAfterOutput = <Exit>(exit: Exit) => (exit === EXIT.done && hasLostResult() ? EXIT.badInput : exit)

/** Where stderr has failed, stdout takes the text, unless it holds a result that this would spoil. */
export function printAside(text: string): void {
  process.stderr.write(`${text}\n`)
  if (!isResult) stderr.whenWritten((failure) => failure && process.stdout.write(`${text}\n`))
}

export const printProblem = (problem: Problem): void => printAside(renderProblem(problem, plain))

export function announceLoss(failure: Error): void {
  if (announced) return
  announced = true
  printProblem({
    severity: hasLostResult() ? 'error' : 'warning',
    message: `stdout can't be written: ${readerLeft(failure) ? 'its reader has left' : messageOf(failure)}`,
    hint: isResult ? 'What it holds is incomplete.' : 'muster goes on, and prints here what must not be missed.',
  })
}

/** What names the instances that are running, and those that are about to go or would not. */
export function mustBeSeen(event: Event): boolean {
  return event.type === 'stack' ? event.occasion !== 'status' : /^(next|removing|stopping|image|down)$/.test(event.type)
}

/** What says how the work went. Somebody who cut the output short has chosen to do without. */
export function tellsOutcome(event: Event): boolean {
  if ('outcome' in event) return isTrouble(event.outcome)
  return !isResult && (event.type === 'recap' || event.type === 'notice')
}
