import { instances } from '../../aws/ec2/instance.ts'
import { isPlaceholder } from '../../aws/placeholders.ts'
import type { Step } from '../../core/ownership.ts'
import type { PlanRow, ResourceRow } from '../../core/stack-events.ts'
import { byName } from '../fleet/view.ts'

/** Where several tasks touch one resource, the weightiest action names the row. */
const WEIGHT: readonly Step['action'][] = ['use', 'keep', 'change', 'drift', 'resize', 'create', 'replace', 'remove']

/** One row for each resource, in the order in which the run came to them. */
export function rowsOf(steps: readonly Step[]): PlanRow[] {
  const merged = new Map<string, Step>()
  for (const step of steps) {
    const earlier = merged.get(step.id) ?? { ...step, details: [] }
    const action = WEIGHT.indexOf(step.action) > WEIGHT.indexOf(earlier.action) ? step.action : earlier.action
    const [flag, downtime] = [earlier.flag ?? step.flag, earlier.downtime ?? step.downtime]
    merged.set(step.id, {
      ...earlier,
      action,
      flag,
      downtime,
      details: [...new Set([...earlier.details, ...step.details])],
    })
  }
  const named = (text: string) => text.replace(/[a-z]+-planned\d+/g, (id) => merged.get(id)?.name ?? '(not known yet)')
  // Launches overlap, so the order in which they report is chance.
  const launches = [...merged.values()].filter(({ kind }) => kind === instances.label).sort(byName)
  return [...merged.values()]
    .map((step) => (step.kind === instances.label && launches.shift()) || step)
    .filter(({ id, action }) => action === 'create' || !isPlaceholder(id))
    .map(({ action, kind, name, id, region, details, flag, downtime }) => ({
      action,
      kind,
      name: named(name),
      id: isPlaceholder(id) ? null : id,
      region,
      details: details.map(named),
      flag: action === 'drift' ? flag : undefined,
      downtime: downtime && named(downtime),
    }))
}

export const resourceOf = ({ kind, name, id, region }: Step): ResourceRow => ({ kind, name, id, region })
