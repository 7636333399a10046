import { MusterError, Unreachable } from '../../core/errors.ts'
import type { Difference } from '../../core/events.ts'
import type { Value } from '../../core/value.ts'
import { dumpJson, parseJson } from '../../python/json.ts'
import { toText } from '../../python/text.ts'
import type { ModuleResult } from '../sdk/module.ts'
import type { Returned } from './run-ansible.ts'

/** Ansible's own bookkeeping, and its echo of the arguments, which may hold secrets. */
const NOT_A_RESULT = /^(_ansible_.*|invocation|exception|diff|warnings|deprecations)$/

function differencesIn(diff: Value | undefined): Difference[] {
  const side = (value: Value = '') =>
    typeof value === 'string' ? value : `${dumpJson(value, { indent: 4, sortKeys: true })}\n`
  return [diff].flat().flatMap((each): Difference[] => {
    if (!(each instanceof Map)) return []
    const [prepared, header] = [each.get('prepared'), each.get('after_header')]
    if (prepared) return [{ note: toText(prepared) }]
    return [
      { path: header ? toText(header) : undefined, before: side(each.get('before')), after: side(each.get('after')) },
    ]
  })
}

export const warningsIn = (stderr: string): string[] =>
  [...stderr.matchAll(/^\[WARNING\]: (.*)/gm)].map(([, warning = '']) => warning)

/** Only the first line of an error, since those after it quote the task's file, arguments and all. */
export const reasonIn = (stderr: string): string | undefined =>
  (/^(?:\[ERROR\]:|ERROR!) (.*)/m.exec(stderr)?.[1] ?? stderr.trim().split('\n').at(-1)) || undefined

export function resultOf({ result, stderr }: Returned): ModuleResult {
  const parsed = result === undefined ? undefined : parseJson(result)
  if (!(parsed instanceof Map) || parsed.has('include_args')) {
    throw new MusterError(`Ansible did not run the task: ${reasonIn(stderr) ?? 'it gave no reason'}`)
  }
  if (parsed.get('unreachable') === true) throw new Unreachable(toText(parsed.get('msg') ?? 'Ansible lost the host'))
  const facts = parsed.get('ansible_facts')
  if (facts instanceof Map && facts.delete('discovered_interpreter_python') && facts.size === 0) {
    parsed.delete('ansible_facts')
  }
  const fields = [...parsed]
    .map(([key, value]) => [toText(key), value] as const)
    .filter(([key]) => !NOT_A_RESULT.test(key))
  return { fields: { changed: false, ...Object.fromEntries(fields) }, differences: differencesIn(parsed.get('diff')) }
}
