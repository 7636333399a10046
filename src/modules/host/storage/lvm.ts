import { lines, type Script, sh, type Word } from '../../../connection/script.ts'
import type { Decision } from '../../sdk/host-module.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { rowsOf } from '../shared/program-output.ts'
import { PLAIN_LANGUAGE, SYSTEM_PATH } from '../shared/survey.ts'

/** LVM's own rule for names, which also keeps one from being read as an option, a tag or a path. */
export const lvmName = () =>
  text().map((name, parameter) => {
    if (/^(?!-)[\w+.-]*$/.test(name)) return name
    throw new ParameterError(parameter, `${parameter} may hold only letters, digits and + _ . -, not "${name}"`)
  })

/** A question for `survey`, with sizes in bytes. If LVM cannot answer, the task fails: nothing is taken to be missing. */
export const report = (program: 'pvs' | 'vgs' | 'lvs', columns: string): Script =>
  sh`${PLAIN_LANGUAGE}; ${program} --noheadings --nosuffix --units b --separator ';' --options ${columns} || exit`

export const rowsIn = (reported: string): string[][] => rowsOf(reported).map((row) => row.trim().split(';'))

/** Runs commands in order, and shows them under `--diff`. */
export const running = (commands: readonly (readonly Word[])[]): Decision => ({
  changes: commands.map((words) => lines([SYSTEM_PATH, sh`${words}`])),
  differences: commands.map((words) => ({ note: sh`${words}`.text.replace(/'([^'\s]+)'/g, '$1') })),
})
