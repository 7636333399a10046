import { appendFileSync, truncateSync, writeFileSync } from 'node:fs'
import { codeOf, type ExitCode, MusterError, messageOf } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { warningEvent } from '../core/events.ts'
import { junitReport } from '../report/junit.ts'
import { jsonReport, runRecorder } from '../report/run-record.ts'
import { plain } from '../report/style.ts'
import { terminalReporter } from '../report/terminal.ts'
import { exitAfterOutput } from './lost-output.ts'
import type { OutputFlags } from './options.ts'

export { screenOutput } from './screen.ts'

export interface Output {
  /** Never throws: the work that it tells of must go on. */
  readonly emit: Emit
  close?(exit: ExitCode): void
}

/** Fails at once if the file can't be written, and not after the run. */
export function reportOutput(file: string): Output {
  const { record, emit } = runRecorder()
  let gap: unknown
  function write(text: () => string): void {
    try {
      writeFileSync(file, text(), { mode: 0o600 })
    } catch (error) {
      const noRoom = /^(ENOSPC|EDQUOT|EFBIG)$/.test(codeOf(error) ?? '')
      if (noRoom) empty(file)
      throw new MusterError(`the report can't be written: ${messageOf(error)}`, {
        hint: `Give --report a file ${noRoom ? 'on a disk that has room' : 'in a folder that exists'}.`,
      })
    }
  }
  write(() => '')
  return {
    emit(event) {
      try {
        emit(event)
      } catch (error) {
        gap ??= error
      }
    },
    close(exit) {
      write(() => (/\.xml$/i.test(file) ? junitReport(record) : jsonReport(record, exitAfterOutput(exit))))
      if (gap) throw new MusterError(`the report is incomplete: ${messageOf(gap)}`)
    },
  }
}

/** Half a report could be taken for a whole one. */
function empty(file: string): void {
  try {
    truncateSync(file)
  } catch {
    // A device has nothing to take back.
  }
}

/** ansible.cfg's `log_path`. Like Ansible, muster runs on without it if it can't be written. */
export function logOutput(file: string, flags: OutputFlags, warn: Emit): Output {
  let broken = false
  const log = (text: string) =>
    appendFileSync(file, `${text.replace(/^(?=.)/gm, `${new Date().toISOString()} | `)}\n`, { mode: 0o600 })
  const options = { style: plain, verbosity: flags.verbosity ?? 0, showSkipped: true, showOk: true, keepsVaults: true }
  const reporter = terminalReporter({ out: log, aside: log }, options)
  return {
    emit(event) {
      try {
        if (!broken) reporter.emit(event)
      } catch (error) {
        broken = true
        warn(warningEvent(`log_path can't be written: ${messageOf(error)}`))
      }
    },
  }
}
