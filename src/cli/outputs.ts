import { appendFileSync, writeFileSync } from 'node:fs'
import type { Config } from '../core/config.ts'
import { type ExitCode, MusterError, messageOf } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { warningEvent } from '../core/events.ts'
import { jsonReporter } from '../report/json.ts'
import { junitReport } from '../report/junit.ts'
import { renderProblem } from '../report/problem.ts'
import { jsonReport, runRecorder } from '../report/run-record.ts'
import { coloured, plain } from '../report/style.ts'
import { type Lines, terminalReporter } from '../report/terminal.ts'
import type { OutputFlags } from './options.ts'

export interface Screen {
  /** Clears any live display for as long as somebody else needs the terminal. */
  apart<T>(work: () => Promise<T>): Promise<T>
}

export interface Output extends Partial<Screen> {
  readonly emit: Emit
  close?(exit: ExitCode): void
}

const standardStreams: Lines = {
  out: (text) => void process.stdout.write(`${text}\n`),
  aside: (text) => void process.stderr.write(`${text}\n`),
}

function wantsColour({ env, stdout }: NodeJS.Process): boolean {
  if (env.NO_COLOR || env.ANSIBLE_NOCOLOR) return false
  if (env.FORCE_COLOR || env.ANSIBLE_FORCE_COLOR) {
    return !/^(0|false|no)$/i.test(env.FORCE_COLOR || env.ANSIBLE_FORCE_COLOR || '')
  }
  return Boolean(stdout.isTTY) && !env.CI && env.TERM !== 'dumb'
}

export async function screenOutput(flags: OutputFlags, config: Config | undefined): Promise<Output> {
  if (flags.json) {
    const print = jsonReporter(standardStreams.out)
    return {
      emit(event) {
        if (event.type === 'problem') standardStreams.aside(renderProblem(event.problem, plain))
        print(event)
      },
    }
  }
  const options = {
    style: wantsColour(process) ? coloured : plain,
    verbosity: flags.verbosity ?? 0,
    showSkipped: config?.displaySkippedHosts ?? true,
    showOk: config?.displayOkHosts ?? true,
    window: process.stdout.isTTY && !process.env.CI ? process.stdout : undefined,
  }
  const watched = flags.live && process.stdout.isTTY && process.stdout.columns > 0 && !process.env.CI
  if (!watched || options.style === plain || options.verbosity > 0) {
    return { emit: terminalReporter(standardStreams, options) }
  }
  const { liveReporter } = await import('../report/live/live.ts')
  return liveReporter(process.stdout, standardStreams, options)
}

/** Fails at once if the file can't be written, and not after the run. */
export function reportOutput(file: string): Output {
  const write = (text: string) => {
    try {
      writeFileSync(file, text, { mode: 0o600 })
    } catch (error) {
      throw new MusterError(`the report can't be written: ${messageOf(error)}`, {
        hint: 'Give --report a file in a folder that exists.',
      })
    }
  }
  write('')
  const { record, emit } = runRecorder()
  return { emit, close: (exit) => write(/\.xml$/i.test(file) ? junitReport(record) : jsonReport(record, exit)) }
}

/** ansible.cfg's `log_path`. Like Ansible, muster runs on without it if it can't be written. */
export function logOutput(file: string, flags: OutputFlags, warn: Emit): Output {
  let broken = false
  const log = (text: string) => {
    try {
      if (!broken) {
        appendFileSync(file, `${text.replace(/^(?=.)/gm, `${new Date().toISOString()} | `)}\n`, { mode: 0o600 })
      }
    } catch (error) {
      broken = true
      warn(warningEvent(`log_path can't be written: ${messageOf(error)}`))
    }
  }
  const options = { style: plain, verbosity: flags.verbosity ?? 0, showSkipped: true, showOk: true, keepsVaults: true }
  return { emit: terminalReporter({ out: log, aside: log }, options) }
}
