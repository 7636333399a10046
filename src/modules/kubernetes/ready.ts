import type { Value } from '../../core/value.ts'
import { at, listAt, textAt } from './data.ts'
import type { Query } from './params.ts'

/** Whether `wait` is over for one object. Kinds with no notion of readiness need only exist. */
export function isReady(resource: Value, wanted: Query['wait_condition']): boolean {
  if (wanted?.type) {
    const found = listAt(resource, 'status', 'conditions').find((each) => textAt(each, 'type') === wanted.type)
    return textAt(found, 'status') === wanted.status && (!wanted.reason || textAt(found, 'reason') === wanted.reason)
  }
  const count = (name: string) => at(resource, 'status', name) ?? 0
  const rolledOut = (desired: Value | undefined, ...counts: string[]) =>
    count('observedGeneration') === at(resource, 'metadata', 'generation') &&
    counts.every((name) => count(name) === desired)
  const replicas = at(resource, 'spec', 'replicas')
  const containers = listAt(resource, 'status', 'containerStatuses')
  switch (textAt(resource, 'kind')) {
    case 'Pod':
      return containers.length > 0 && containers.every((container) => at(container, 'ready') === true)
    case 'Deployment':
      return rolledOut(replicas, 'replicas', 'updatedReplicas', 'availableReplicas')
    case 'StatefulSet':
      return rolledOut(replicas, 'replicas', 'readyReplicas')
    case 'DaemonSet':
      return rolledOut(count('desiredNumberScheduled'), 'updatedNumberScheduled', 'numberReady')
    default:
      return true
  }
}
