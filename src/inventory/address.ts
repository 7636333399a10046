import { MusterError, type Position } from '../core/errors.ts'
import type { Variables } from '../core/value.ts'
import { copyKeyPositions } from '../yaml/positions.ts'
import type { Statement } from './statement.ts'

const RANGE_LIMIT = 100_000
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'

/** Splits `name:22` and `[::1]:22`. A bare IPv6 address has no port. */
export function splitAddress(text: string): { host: string; port?: number } {
  const [, host, port] = /^\[(.+)\]:(\d+)$/.exec(text) ?? /^((?:[^:[\]]|\[[^\]]*\])+):(\d+)$/.exec(text) ?? []
  return host === undefined ? { host: text } : { host, port: Number(port) }
}

/** The hosts that a name such as `web[01:10]:2222` stands for. */
export function hostStatements(written: string, group: string, given: Variables, at?: Position): Statement[] {
  const { host, port } = splitAddress(written)
  const variables = port === undefined ? given : new Map([['ansible_port', port], ...given])
  if (variables !== given) copyKeyPositions(given, variables)
  return expandRanges(host, at).map((name) => ({ kind: 'host', name, group, variables }))
}

function expandRanges(pattern: string, at: Position | undefined): string[] {
  let names = ['']
  for (const [index, part] of pattern.split(/\[([^\]]*)\]/).entries()) {
    const choices = index % 2 === 0 ? [part] : rangeOf(part, RANGE_LIMIT / names.length, at)
    names = names.flatMap((name) => choices.map((choice) => name + choice))
  }
  return names
}

function rangeOf(range: string, room: number, at: Position | undefined): string[] {
  const invalid = (why: string) =>
    new MusterError(`the range [${range}] ${why}`, { at, hint: 'Ranges look like [1:9], [01:50:2] or [a:f].' })
  const [, first, last, stride = '1'] =
    /^(\d*):(\d+)(?::(\d+))?$/.exec(range) ?? /^([a-z]):([a-z])(?::(\d+))?$/i.exec(range) ?? []
  if (first === undefined || last === undefined || Number(stride) === 0) throw invalid('is not valid')
  const lettered = /\D/.test(last)
  const [from = 0, to = 0] = [first, last].map((end) => (lettered ? LETTERS.indexOf(end) : Number(end)))
  const width = /^0\d/.test(first) ? first.length : 0
  if (width > 0 && last.length !== width) throw invalid('must have as many digits at its end as at its start')
  if (from > to) throw invalid('ends before it starts')
  const length = Math.floor((to - from) / Number(stride)) + 1
  if (!(length <= room)) throw invalid(`makes more than the limit of ${RANGE_LIMIT.toLocaleString('en')} hosts`)
  return Array.from({ length }, (_, index) => {
    const value = from + index * Number(stride)
    return lettered ? LETTERS.charAt(value) : String(value).padStart(width, '0')
  })
}
