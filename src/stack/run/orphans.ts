import { isStanding } from '../../aws/resource-kind.ts'
import { firstFew } from '../../core/lists.ts'
import type { Step } from '../../core/ownership.ts'
import type { Registry } from '../../modules/registry.ts'
import type { Include, Task } from '../../playbook/model.ts'
import { type OwnedResource, parentOf, rowOf, withoutParts } from '../owned.ts'

/** A task or an include that was skipped, or that failed though the run went on. */
export interface SkippedTask {
  /** None for one that could have been anything, such as an include. */
  readonly module: string | undefined
  /** As in "the task at site.yml:12 failed". */
  readonly what: string
}

/** One that only removes things does not count. */
export function skippedTasksIn(skipped: readonly (Task | Include)[]): SkippedTask[] {
  return skipped.flatMap((step) => {
    const action = step.kind === 'task' ? step.action : undefined
    const state = action?.args.get('state')
    if (state === 'absent' || state === 'terminated') return []
    const module = typeof action?.module === 'string' ? action.module : undefined
    return { module, what: `the ${step.kind} at ${step.at.file}:${step.at.line} did not do its work` }
  })
}

export interface Coverage {
  readonly steps: readonly Step[]
  /** The run went through the whole file. */
  readonly whole: boolean
  readonly skipped: readonly SkippedTask[]
  readonly registry: Registry
}

/** A skipped task that manages this kind may still name the resource, so it is no orphan. */
const skippedManager = ({ skipped, registry }: Coverage, { kind }: OwnedResource) =>
  skipped.find(({ module }) => module === undefined || registry.findModule(module)?.manages?.includes(kind))

/** What the stack owns and no task of this run mentioned. */
function unmentioned(owned: readonly OwnedResource[], steps: readonly Step[]): OwnedResource[] {
  const leaving = owned.filter(({ kind, resource }) => !isStanding(kind, resource))
  const accountedFor = new Set<string | undefined>([...steps, ...leaving].map(({ id }) => id))
  const removed = new Set<string | undefined>(steps.filter(({ action }) => action === 'remove').map(({ id }) => id))
  return owned
    .filter(
      ({ id, kind, resource }) => ![id, ...(kind.madeFor?.(resource) ?? [])].some((each) => accountedFor.has(each)),
    )
    .filter((each) => !removed.has(parentOf(each)))
}

/** The orphans: what no task named, though every task that could have named it ran. */
export function findOrphans(owned: readonly OwnedResource[], coverage: Coverage) {
  const { steps, whole } = coverage
  const unnamed = unmentioned(owned, steps)
  const doubtful = unnamed.filter((each) => !whole || skippedManager(coverage, each))
  const [first] = withoutParts(doubtful)
  const why = (first && whole && skippedManager(coverage, first)?.what) || 'this run did not go through the whole file'
  const names = withoutParts(doubtful).map((each) => rowOf(each).name)
  return {
    orphans: unnamed.filter((each) => !doubtful.includes(each)),
    /** Why some that no task named are not counted as orphans. */
    doubt:
      first && `No task named ${firstFew(names, 5)}, but ${why}, so muster cannot tell whether the file still does.`,
  }
}
