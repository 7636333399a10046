import { posix } from 'node:path'
import { wildcard } from '../../../python/fnmatch.ts'
import { compileRegex } from '../../../python/regex.ts'
import { type Arguments, boolean, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { modeParam } from '../shared/file-attributes.ts'
import type { Entry } from '../shared/list-tree.ts'

/** A number with a unit, which gives a test: at least that much, or with a minus sign, at most. */
const bound = (units: Record<string, number>) =>
  text().map((value, name) => {
    const [, sign, digits, unit = ''] = /^(-?)(\d+)([a-z]?)$/.exec(value.toLowerCase()) ?? []
    const limit = Number(digits) * (unit ? (units[unit] ?? Number.NaN) : 1)
    if (Number.isNaN(limit)) {
      throw new ParameterError(
        name,
        `${name} must be a whole number and one of ${Object.keys(units).join(', ')}, not ${value}`,
      )
    }
    return (amount: number) => (sign ? amount <= limit : amount >= limit)
  })

export const criteriaParams = {
  patterns: listOf(text()).aliases('pattern').describe('Shell patterns for the name. Any one must match.'),
  excludes: listOf(text()).aliases('exclude').describe('Shell patterns for names to leave out.'),
  use_regex: boolean().default(false).describe('`patterns` and `excludes` are regular expressions.'),
  file_type: oneOf('any', 'directory', 'file', 'link').default('file'),
  hidden: boolean().default(false).describe('Include names that start with a dot.'),
  age: bound({ s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }).describe(
    'At least this old, as in `2d`; `-2d` for at most.',
  ),
  age_stamp: oneOf('atime', 'ctime', 'mtime').default('mtime'),
  size: bound({ b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 }).describe(
    'At least this large, as in `1m`; `-1m` for at most.',
  ),
  mode: modeParam(),
  exact_mode: boolean().default(true).describe('If false, any one of the bits of `mode` will do.'),
}

const STAMPS = { atime: 'accessed', ctime: 'statusChanged', mtime: 'modified' } as const

/** The test that an entry must pass, made once for a whole tree. `now` is the host's clock, in seconds. */
export function criteriaOf(args: Arguments<typeof criteriaParams>, now: number): (entry: Entry) => boolean {
  const { patterns = [], excludes = [], file_type, age, size, mode } = args
  function anyOf(texts: readonly string[]): (name: string) => boolean {
    if (args.use_regex) return (name) => texts.some((text) => compileRegex(text).match(name))
    const wildcards = texts.map(wildcard)
    return (name) => wildcards.some((each) => each.test(name))
  }
  const [isNamed, isExcluded] = [anyOf(patterns), anyOf(excludes)]
  const bits = mode?.({ mode: 0, directory: false, umask: 0 })
  return ({ name: path, status }) => {
    const name = posix.basename(path)
    return (
      (file_type === 'any' || file_type === status.kind) &&
      (args.hidden || !name.startsWith('.')) &&
      (patterns.length === 0 || isNamed(name)) &&
      !isExcluded(name) &&
      (!age || age(now - status[STAMPS[args.age_stamp]])) &&
      (!size || status.kind !== 'file' || size(status.size)) &&
      (bits === undefined || (args.exact_mode ? status.mode === bits : (status.mode & bits) !== 0))
    )
  }
}
