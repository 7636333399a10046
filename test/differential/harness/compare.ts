import { isDeepStrictEqual } from 'node:util'
import type { Differs } from './case.ts'

export interface Mismatch {
  at: string
  ansible: unknown
  muster: unknown
}

const PYTHON_ONLY = "It describes Ansible's Python machinery."

/** Deliberate differences that any module's result may show, and that of any loop item. */
const COMMON: Record<string, string> = {
  invocation: 'muster does not echo the arguments, which may hold secrets.',
  diff: 'muster shows differences under --diff, and keeps them out of results.',
  exception: PYTHON_ONLY,
  module_stdout: PYTHON_ONLY,
  module_stderr: PYTHON_ONLY,
  warnings: 'muster prints warnings, in its own words, and keeps them out of results.',
  deprecations: 'muster prints warnings, in its own words, and keeps them out of results.',
}

const isContainer = (value: unknown) => typeof value === 'object' && value !== null

/** Whether a key of a result is beyond comparison. */
function isExempt(key: string, ansible, muster, checkMode: boolean) {
  if (Object.hasOwn(COMMON, key)) return true
  // Both must explain a failure or a skip, but muster does so in its own words. failures.ts compares the causes.
  if (key === 'msg' && (ansible.failed || ansible.skipped)) return typeof muster.msg === 'string' && muster.msg !== ''
  if (Object.hasOwn(ansible, key)) return false
  // Ansible leaves these out for some modules only. muster's results always have them.
  if ((key === 'failed' && muster.failed === false) || key.replace(/_lines$/, '') in ansible) return true
  // Where Ansible's modules end early with next to nothing, muster may say more, but not about the outcome.
  return (checkMode || (ansible.failed && muster.failed)) && !['changed', 'failed', 'skipped'].includes(key)
}

export function mismatches(ansible, muster, at: string[] = [], checkMode = false): Mismatch[] {
  if (!isContainer(ansible) || !isContainer(muster) || Array.isArray(ansible) !== Array.isArray(muster)) {
    return isDeepStrictEqual(ansible, muster) ? [] : [{ at: at.join('.'), ansible, muster }]
  }
  const isResult = at.length === 0 || (at.length === 2 && at[0] === 'results')
  return [...new Set([...Object.keys(ansible), ...Object.keys(muster)])]
    .filter((key) => !(isResult && isExempt(key, ansible, muster, checkMode)))
    .flatMap((key) => mismatches(ansible[key], muster[key], [...at, key], checkMode))
}

function covers(pattern: string, at: string) {
  const source = pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '[^.]*')
  return new RegExp(`^${source}(\\.|$)`).test(at)
}

/** The key of `differs` that accounts for a mismatch. */
export function excuseFor({ at, muster }: Mismatch, differs: Differs) {
  const fits = ([pattern, entry]) =>
    covers(pattern, at) && (typeof entry === 'string' || isDeepStrictEqual(entry.muster, muster))
  return Object.entries(differs).find(fits)?.[0]
}
