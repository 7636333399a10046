import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { integer } from '../../python/objects.ts'
import { compare } from '../../python/order.ts'
import { toText, truthy } from '../../python/text.ts'
import { flag, oneOf } from '../runtime/convert.ts'
import { type Routines, takes } from '../runtime/routine.ts'

/** Gives a list that sorts as the version does, or nothing if the text is not such a version. */
type Scheme = (text: string) => Value[] | undefined

const isNumber = (part: string) => /^\d+$/.test(part)
const number = (part = '0') => integer(BigInt(part))

export const looseVersion = (text: string): Value[] =>
  text
    .split(/(\d+|[a-z]+|\.)/)
    .filter((part) => part !== '' && part !== '.')
    .map((part) => (isNumber(part) ? number(part) : part))

const strict: Scheme = (text) => {
  const [whole, major, minor, patch, stage, serial] = /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/.exec(text) ?? []
  return whole ? [number(major), number(minor), number(patch), stage ?? 'final', number(serial)] : undefined
}

const semantic: Scheme = (text) => {
  const [whole, release = '', early] =
    /^((?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2})(?:-([\da-z.-]+))?(?:\+[\da-z.-]+)?$/i.exec(text) ?? []
  const labels = early?.split('.').map((part) => (isNumber(part) ? [0, number(part)] : [1, part])) ?? [[2]]
  return whole ? [release.split('.').map(number), labels] : undefined
}

const PEP_440 =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/

const pep440: Scheme = (text) => {
  const [whole, epoch, release = '', stage, serial, dashedPost, namedPost, dev, local] =
    PEP_440.exec(text.trim().toLowerCase()) ?? []
  if (!whole) return undefined
  const post = dashedPost ?? namedPost
  const rank = stage
    ? 'ab'.includes(stage.charAt(0))
      ? stage.charAt(0)
      : 'c'
    : dev !== undefined && post === undefined
      ? ''
      : 'final'
  return [
    number(epoch),
    release
      .replace(/(\.0+)+$/, '')
      .split('.')
      .map(number),
    [rank, number(serial)],
    post === undefined ? -1 : number(post),
    dev === undefined ? [1] : [0, number(dev)],
    local?.split(/[-_.]/).map((part) => (isNumber(part) ? [1, number(part)] : [0, part])) ?? [],
  ]
}

const SCHEMES = { loose: looseVersion, strict, semver: semantic, semantic, pep440 }

/** The outcomes of a comparison that each operator accepts. */
const OPERATORS: Readonly<Record<string, readonly number[]>> = {
  '==': [0],
  '=': [0],
  eq: [0],
  '!=': [-1, 1],
  '<>': [-1, 1],
  ne: [-1, 1],
  '<': [-1],
  lt: [-1],
  '<=': [-1, 0],
  le: [-1, 0],
  '>': [1],
  gt: [1],
  '>=': [0, 1],
  ge: [0, 1],
}

export const VERSION_TESTS: Routines = {
  version: takes(
    'version operator? strict? version_type?',
    (value, other, operator = 'eq', isStrict = null, type = null) => {
      if (isStrict !== null && type !== null) throw new MusterError('give either strict or version_type, not both')
      const name = oneOf('version_type', type ?? (flag(isStrict) ? 'strict' : 'loose'), [
        'loose',
        'strict',
        'semver',
        'semantic',
        'pep440',
      ])
      const parse = (version: Value) => {
        const parsed = truthy(version) ? SCHEMES[name](toText(version)) : undefined
        if (parsed) return parsed
        throw new MusterError(`"${toText(version)}" is not a ${name === 'loose' ? '' : `${name} `}version`)
      }
      const accepted = entryOf(OPERATORS, oneOf('the operator', operator, Object.keys(OPERATORS))) ?? []
      return accepted.includes(Math.sign(compare(parse(value), parse(other))))
    },
  ),
}
