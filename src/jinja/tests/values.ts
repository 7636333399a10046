import { asBoolean, Float, type Value } from '../../core/value.ts'
import { isInteger, numeric } from '../../python/objects.ts'
import { equal, toText, truthy } from '../../python/text.ts'
import { secrets } from '../../secrets/secrets.ts'
import { sift } from '../filters/combinations.ts'
import { regexOf } from '../filters/regex.ts'
import { splitUrl } from '../filters/web.ts'
import { isLower, isUpper } from '../methods/text.ts'
import { asText, flag, isIterable, itemsOf, oneOf } from '../runtime/convert.ts'
import { hasRoutine } from '../runtime/library.ts'
import { arithmetic, COMPARISONS, contains } from '../runtime/operators.ts'
import { bare, Callable, type Routines, takes } from '../runtime/routine.ts'
import { isUndefined } from '../runtime/undefined.ts'
import type { Comparison } from '../syntax/tree.ts'

const comparing = (operator: Comparison) => takes('other', (value: Value, other) => COMPARISONS[operator](value, other))
const leaves = (value: Value, divisor: Value, rest: number) => equal(arithmetic('%', value, divisor), rest)
const isSubset = (a: Value, b: Value) => sift(itemsOf(a), itemsOf(b), 'unshared').length === 0

function isTruthy(value: Value, convert: Value | undefined): boolean {
  return (flag(convert) ? asBoolean(value) : undefined) ?? truthy(value)
}

function matches(
  value: Value,
  pattern: Value,
  ignoreCase: Value | undefined,
  multiline: Value | undefined,
  how: Value,
): boolean {
  const method = oneOf('match_type', how, ['search', 'match', 'fullmatch'])
  return (
    regexOf(pattern, ignoreCase, multiline)[method === 'fullmatch' ? 'fullMatch' : method](toText(value)) !== undefined
  )
}

function hasScheme(value: Value, schemes: Value): boolean {
  return typeof value === 'string' && (!truthy(schemes) || contains(schemes, splitUrl(value).scheme))
}

export const VALUE_TESTS: Routines = {
  defined: bare((value) => !isUndefined(value)),
  undefined: bare(isUndefined),
  none: bare((value) => value === null),
  boolean: bare((value) => typeof value === 'boolean'),
  true: bare((value) => value === true),
  false: bare((value) => value === false),
  integer: bare(isInteger),
  float: bare((value) => value instanceof Float),
  number: bare((value) => numeric(value) !== undefined),
  nan: bare((value) => value instanceof Float && Number.isNaN(value.value)),
  string: bare((value) => typeof value === 'string'),
  mapping: bare((value) => value instanceof Map),
  sequence: bare(isIterable),
  iterable: bare(isIterable),
  callable: bare((value) => value instanceof Callable),
  // Text that was just escaped is recognised when the template is compiled.
  escaped: bare(() => false),
  vault_encrypted: bare((value) => typeof value === 'string' && secrets().get(value.trim()) === 'vault'),
  sameas: takes('other', (value, other) => value === other),
  truthy: takes('convert_bool?', isTruthy),
  falsy: takes('convert_bool?', (value, convert) => !isTruthy(value, convert)),
  odd: bare((value) => leaves(value, 2, 1)),
  even: bare((value) => leaves(value, 2, 0)),
  divisibleby: takes('num', (value, divisor) => leaves(value, divisor, 0)),
  lower: bare((value) => isLower(toText(value))),
  upper: bare((value) => isUpper(toText(value))),
  eq: comparing('=='),
  ne: comparing('!='),
  lt: comparing('<'),
  le: comparing('<='),
  gt: comparing('>'),
  ge: comparing('>='),
  in: takes('seq', (value, container) => contains(container, value)),
  contains: takes('value', contains),
  subset: takes('b', isSubset),
  superset: takes('b', (a, b) => isSubset(b, a)),
  any: bare((value) => itemsOf(value).some(truthy)),
  all: bare((value) => itemsOf(value).every(truthy)),
  match: takes('pattern ignorecase? multiline?', (value, pattern, ignoreCase, multiline) =>
    matches(value, pattern, ignoreCase, multiline, 'match'),
  ),
  search: takes('pattern ignorecase? multiline?', (value, pattern, ignoreCase, multiline) =>
    matches(value, pattern, ignoreCase, multiline, 'search'),
  ),
  regex: takes('pattern ignorecase? multiline? match_type?', (value, pattern, ignoreCase, multiline, how = 'search') =>
    matches(value, pattern, ignoreCase, multiline, how),
  ),
  uri: takes('schemes?', (value, schemes = null) => hasScheme(value, schemes)),
  url: takes('schemes?', (value, schemes = null) => {
    if (!hasScheme(value, schemes)) return false
    const { netloc, scheme } = splitUrl(asText(value))
    return netloc !== '' || scheme === 'file'
  }),
  urn: bare((value) => hasScheme(value, ['urn'])),
  filter: bare((value, { site }) => hasRoutine('filter', asText(value), site.scope.surroundings.library)),
  test: bare((value, { site }) => hasRoutine('test', asText(value), site.scope.surroundings.library)),
}
