import type { Config } from '../config/config.ts'
import { messageOf } from '../core/errors.ts'
import type { Emit, Event } from '../core/events.ts'
import { adHocReporter } from '../report/ad-hoc.ts'
import { jsonReporter } from '../report/json.ts'
import { coloured, plain } from '../report/style.ts'
import { type Lines, terminalReporter } from '../report/terminal.ts'
import {
  announceLoss,
  mustBeSeen,
  noteGap,
  printAside,
  printProblem,
  setOutputIsResult,
  tellsOutcome,
} from './lost-output.ts'
import type { OutputFlags } from './options.ts'
import { flushed, readerLeft, stdout } from './streams.ts'

export interface Screen {
  /** Clears any live display for as long as somebody else needs the terminal. */
  apart<T>(work: () => Promise<T>): Promise<T>
}

interface View extends Partial<Screen> {
  readonly emit: Emit
  close?(): void
}

/** With these, a command that otherwise changes things is run for what it prints. */
const RESULT_FLAGS = ['json', 'check', 'list-hosts', 'list-tasks', 'list-tags'] as const

type ScreenFlags = OutputFlags & { readonly [Name in (typeof RESULT_FLAGS)[number] | 'yes']?: boolean | undefined }

const standardStreams: Lines = { out: (text) => void process.stdout.write(`${text}\n`), aside: printAside }

function wantsColour({ env, stdout }: NodeJS.Process): boolean {
  if (env.NO_COLOR || env.ANSIBLE_NOCOLOR) return false
  if (env.FORCE_COLOR || env.ANSIBLE_FORCE_COLOR) {
    return !/^(0|false|no)$/i.test(env.FORCE_COLOR || env.ANSIBLE_FORCE_COLOR || '')
  }
  return Boolean(stdout.isTTY) && !env.CI && env.TERM !== 'dumb'
}

function jsonView(): View {
  const print = jsonReporter(standardStreams.out)
  return {
    emit(event) {
      if (event.type === 'problem') printProblem(event.problem)
      print(event)
    },
  }
}

async function textView(flags: OutputFlags, config: Config | undefined, onError: (error: unknown) => void) {
  const options = {
    style: wantsColour(process) ? coloured : plain,
    verbosity: flags.verbosity ?? 0,
    showSkipped: config?.displaySkippedHosts ?? true,
    showOk: config?.displayOkHosts ?? true,
    window: process.stdout.isTTY && !process.env.CI ? process.stdout : undefined,
    foldsFailures: !flags.linePerHost && !flags.verbosity,
    follows: flags.follow ?? false,
  }
  if (flags.adHoc) return { emit: adHocReporter(standardStreams, options, flags.adHoc) }
  const watched = flags.live && process.stdout.isTTY && process.stdout.columns > 0 && !process.env.CI
  if (!watched || options.style === plain || options.verbosity > 0) {
    const { emit, flush } = terminalReporter(standardStreams, options)
    return { emit, close: flush }
  }
  const { liveReporter } = await import('../report/live/live.ts')
  return liveReporter(process.stdout, standardStreams, options, onError)
}

/** Prints events on stdout, and on stderr those that matter and did not arrive there. It never throws. */
export async function screenOutput(flags: ScreenFlags, config: Config | undefined) {
  if (RESULT_FLAGS.some((name) => flags[name])) setOutputIsResult(true)
  let complained = false
  function complain(error: unknown): void {
    noteGap()
    if (!complained) printProblem({ severity: 'warning', message: `some output is missing: ${messageOf(error)}` })
    complained = true
  }
  function succeeds(work: () => void): boolean {
    try {
      work()
      return true
    } catch (error) {
      complain(error)
      return false
    }
  }
  const view: View = flags.json ? jsonView() : await textView(flags, config, complain)
  const print = (text: string) => void process.stderr.write(`${text}\n`)
  const spare = terminalReporter(
    // The text views put explanations on stderr themselves.
    { out: print, aside: flags.json ? print : () => {} },
    { style: plain, verbosity: 0, showSkipped: false, showOk: false, foldsFailures: !flags.linePerHost },
  )
  const onStderr = (event: Event) => succeeds(() => spare.emit(event))
  /** The list that the next question is about, if it went where the person who answers may not see it. */
  let unseenList: Event | undefined

  function makeUpFor(event: Event, failure: Error | undefined): void {
    if (!failure || (readerLeft(failure) && !mustBeSeen(event))) return
    announceLoss(failure)
    if ((mustBeSeen(event) || tellsOutcome(event)) && onStderr(event) && event === unseenList) unseenList = undefined
  }

  return {
    emit(event: Event): void {
      const printed = succeeds(() => view.emit(event))
      if (/^(removing|stopping)$/.test(event.type) && !flags.yes && !(printed && process.stdout.isTTY))
        unseenList = event
      if (!printed && mustBeSeen(event)) onStderr(event)
      else if (mustBeSeen(event)) stdout.whenWritten((failure) => makeUpFor(event, failure))
      else makeUpFor(event, stdout.failure())
    },
    async apart<T>(work: () => Promise<T>): Promise<T> {
      await flushed(stdout)
      const list = unseenList
      unseenList = undefined
      // If this throws, no question is asked.
      if (list) spare.emit(list)
      return view.apart ? view.apart(work) : work()
    },
    close(): void {
      succeeds(() => view.close?.())
      succeeds(spare.flush)
    },
  }
}
