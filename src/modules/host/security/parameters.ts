import type { Host } from '../../sdk/host.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { withoutFinalNewlines } from '../shared/file-text.ts'

/** Text that goes into one line of a file, with its spaces as they were written. Empty text counts as not given. */
export const partOfLine = () =>
  text().map((value, name) => {
    const part = withoutFinalNewlines(value)
    if (/[\r\n]/.test(part)) throw new ParameterError(name, `${name} must be one line`)
    return part || undefined
  })

/** Text of a given form, which `wanted` puts into words. */
export const matching = (form: RegExp, wanted: string) =>
  text().map((value, name) => {
    if (form.test(value.trim())) return value.trim()
    throw new ParameterError(name, `${name} must be ${wanted}, not ${JSON.stringify(value)}`)
  })

/** One column of a file in which spaces part the columns, `#` starts a comment and a last `\` joins two lines. */
export const column = () => matching(/^[^\s#]*[^\s#\\]$/, 'one word, without a #')

export const missing = (name: string, reason: string): ParameterError =>
  new ParameterError(name, `${name} is needed ${reason}`)

/** For parameters that Ansible accepts in a task where they can mean nothing. */
export function warnOfUnused<A extends object>(host: Host, args: A, names: (keyof A & string)[], when: string): void {
  const given = names.filter((name) => String(args[name] ?? '') !== '')
  if (given.length > 0) host.warn(`${given.join(', ')}: no effect ${when}`)
}
