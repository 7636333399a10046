import type { Dict, Value } from '../../core/value.ts'
import { truthy } from '../../python/text.ts'
import { wrongType } from '../runtime/convert.ts'
import { bare, type Routines } from '../runtime/routine.ts'

const says = (result: Value | undefined, key: string) => result instanceof Map && truthy(result.get(key) ?? false)

const onResult = (test: (result: Dict) => boolean) =>
  bare((value: Value) => test(value instanceof Map ? value : wrongType("a task's registered result", value)))

export const RESULT_TESTS: Routines = {
  failed: onResult((result) => says(result, 'failed')),
  succeeded: onResult((result) => !says(result, 'failed')),
  unreachable: onResult((result) => says(result, 'unreachable')),
  reachable: onResult((result) => !says(result, 'unreachable')),
  skipped: onResult((result) => says(result, 'skipped')),
  timedout: onResult((result) => says(result.get('timedout'), 'period')),
  changed: onResult((result) => {
    const items = result.get('results')
    return result.has('changed') || !Array.isArray(items)
      ? says(result, 'changed')
      : items.some((item) => says(item, 'changed'))
  }),
  // A task that was not asynchronous has both started and finished.
  started: onResult((result) => !result.has('started') || says(result, 'started')),
  finished: onResult((result) => !result.has('finished') || says(result, 'finished')),
}
