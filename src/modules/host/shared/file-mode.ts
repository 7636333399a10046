import type { Value } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

/** The mode that a path has now, and what else a symbolic mode depends on. */
export interface ModeBasis {
  readonly mode: number
  readonly directory: boolean
  readonly umask: number
}

/** Gives the wanted permission bits. */
export type Mode = (basis: ModeBasis) => number

const CLAUSE = /^([ugoa]*)((?:[-+=][rwxXstugo]*)+)$/
const CLASSES: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 }
const PERMISSIONS: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 }
const SHIFTS: Record<string, number> = { u: 6, g: 3, o: 0 }

function bitsOf(letter: string, mode: number, directory: boolean): number {
  if (letter === 'X') return directory || mode & 0o111 ? 0o111 : 0
  const shift = SHIFTS[letter]
  return shift === undefined ? (PERMISSIONS[letter] ?? 0) : ((mode >> shift) & 0o7) * 0o111
}

const union = (letters: string, bits: (letter: string) => number) =>
  [...letters].reduce((all, letter) => all | bits(letter), 0)

function applyClause(clause: string, { mode: start, directory, umask }: ModeBasis): number {
  const [, who = '', actions = ''] = CLAUSE.exec(clause) ?? []
  const affected = union(who || 'a', (letter) => CLASSES[letter] ?? 0)
  const allowed = who ? affected : affected & ~umask
  return [...actions.matchAll(/([-+=])(\w*)/g)].reduce((mode, [, operator, letters = '']) => {
    const bits = union(letters, (letter) => bitsOf(letter, mode, directory)) & allowed
    if (operator === '-') return mode & ~bits
    return (operator === '=' ? mode & ~affected : mode) | bits
  }, start)
}

/** Reads a number, octal text, or chmod's symbolic form such as `u=rwX,go-w`. */
export function parseMode(value: Value, name: string): Mode {
  const text = toText(value).trim()
  const bits = typeof value === 'number' ? value : /^(0o)?[0-7]+$/.test(text) && Number(`0o${text.replace('0o', '')}`)
  if (bits !== false && bits >= 0 && bits <= 0o7777) return () => bits
  const clauses = text.split(',')
  if (!clauses.every((clause) => CLAUSE.test(clause))) {
    const hint = `It is ${text}. Write it as in "0644" or "u=rw,go=r".`
    throw new ParameterError(name, `${name} must be in octal or symbolic form`, hint)
  }
  return (basis) => clauses.reduce((mode, clause) => applyClause(clause, { ...basis, mode }), basis.mode)
}
