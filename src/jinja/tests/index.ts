import type { Routines } from '../runtime/routine.ts'
import { FILE_TESTS } from './files.ts'
import { NETWORK_TESTS } from './network.ts'
import { RESULT_TESTS } from './results.ts'
import { VALUE_TESTS } from './values.ts'
import { VERSION_TESTS } from './version.ts'

const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  eq: ['==', 'equalto'],
  ne: ['!='],
  lt: ['<', 'lessthan'],
  le: ['<='],
  gt: ['>', 'greaterthan'],
  ge: ['>='],
  nan: ['isnan'],
  subset: ['issubset'],
  superset: ['issuperset'],
  version: ['version_compare'],
  failed: ['failure'],
  succeeded: ['success', 'successful'],
  changed: ['change'],
  skipped: ['skip'],
  abs: ['is_abs'],
  file: ['is_file'],
  directory: ['is_dir'],
  link: ['is_link'],
  mount: ['is_mount'],
  same_file: ['is_same_file'],
}

export function allTests(): Routines {
  const tests = Object.entries({ ...VALUE_TESTS, ...RESULT_TESTS, ...VERSION_TESTS, ...FILE_TESTS, ...NETWORK_TESTS })
  return Object.fromEntries(
    tests.flatMap(([name, test]) => [name, ...(OTHER_NAMES[name] ?? [])].map((each) => [each, test])),
  )
}
