import { MusterError } from '../../../core/errors.ts'

// The same mark as Ansible's, so that each finds the other's jobs.
const MARK = '#Ansible: '

export const jobNames = (rows: readonly string[]): string[] =>
  rows.filter((row) => row.startsWith(MARK)).map((row) => row.slice(MARK.length))

const variableIn = (row: string) => /^([^\s#=]+)=/.exec(row)?.[1]

export const variableNames = (rows: readonly string[]): string[] => rows.flatMap((row) => variableIn(row) ?? [])

/** Sets a named job, or without `line` removes it. */
export function withJob(rows: readonly string[], name: string, line: string | undefined): readonly string[] {
  const entry = line === undefined ? [] : [MARK + name, line]
  const at = rows.indexOf(MARK + name)
  if (at >= 0) return rows.toSpliced(at, 2, ...entry)
  // The very same job, written by hand, gets the name instead of running twice.
  const unnamed = rows.findIndex((row, index) => row === line && !rows[index - 1]?.startsWith(MARK))
  return unnamed >= 0 ? rows.toSpliced(unnamed, 1, ...entry) : [...rows, ...entry]
}

interface Place {
  readonly insertafter?: string | undefined
  readonly insertbefore?: string | undefined
}

/** Sets a variable, or without `value` removes it. */
export function withVariable(rows: readonly string[], name: string, value: string | undefined, place: Place) {
  if (value === undefined) return rows.filter((row) => variableIn(row) !== name)
  const line = `${name}="${value}"`
  if (variableNames(rows).includes(name)) return rows.map((row) => (variableIn(row) === name ? line : row))
  const neighbour = place.insertafter ?? place.insertbefore
  if (neighbour === undefined) return [line, ...rows]
  const at = rows.findIndex((row) => variableIn(row) === neighbour)
  if (at < 0) throw new MusterError(`Variable named '${neighbour}' not found.`)
  return rows.toSpliced(place.insertafter === undefined ? at : at + 1, 0, line)
}
