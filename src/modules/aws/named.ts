// Resources that a task names by id, which under `plan` may be a placeholder.

import { type Ec2Kind, findById } from '../../aws/ec2/kind.ts'
import { isPlaceholder } from '../../aws/placeholders.ts'
import type { ResourceKind } from '../../aws/resource-kind.ts'
import { lookUntil } from '../../aws/runtime/wait.ts'
import { type Tagged, tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import type { Aws } from './aws-module.ts'

export function rememberPlanned<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, resource: T): void {
  aws.task.cloud.ledger.planned.set(kind.idOf(resource), { kind, resource, dryRun: aws.task.dryRun })
  foresee(aws, kind, resource)
}

/** Tells the stack how a plan would leave a resource. What a dry run foresees is no part of that. */
export function foresee<T extends Tagged>({ stack, task }: Aws, kind: ResourceKind<T>, resource: T): void {
  if (!task.dryRun) stack?.foresee(kind, resource)
}

function foreseen<T extends Tagged>({ task }: Aws, kind: ResourceKind<T>, withDryRuns: boolean): T[] {
  const all = task.check ? [...task.cloud.ledger.planned.values()] : []
  return all.flatMap((each) => (each.kind === kind && (withDryRuns || !each.dryRun) ? (each.resource as T) : []))
}

/** What earlier tasks of this check or plan would have created. To a task that really acts, there is no such thing. */
export const planned = <T extends Tagged>(aws: Aws, kind: ResourceKind<T>): T[] => foreseen(aws, kind, false)

/** Also what a dry run foresaw. A task in check mode may build on that, but never takes it for its own work done. */
export const plannedToBuildOn = <T extends Tagged>(aws: Aws, kind: ResourceKind<T>): T[] => foreseen(aws, kind, true)

/** Finds it even if it is only planned or is too new to be listed. */
export async function findNamed<T extends Tagged>(aws: Aws, kind: Ec2Kind<T>, id: string): Promise<T | undefined> {
  const { ec2 } = aws
  if (isPlaceholder(id)) return plannedToBuildOn(aws, kind).find((resource) => kind.idOf(resource) === id)
  return lookUntil(ec2, ec2.created.has(id) ? 12 * ec2.lagMs : 0, () => findById(ec2, kind, id))
}

export async function requireNamed<T extends Tagged>(aws: Aws, kind: Ec2Kind<T>, id: string): Promise<T> {
  const found = await findNamed(aws, kind, id)
  if (found) return found
  throw new MusterError(`there is no ${kind.label} "${id}" in ${aws.ec2.region}`, {
    hint: 'Check the id and the region.',
  })
}

export const nameOf = <T extends Tagged>(kind: ResourceKind<T>, resource: T) =>
  tagOf(resource, 'Name') ?? kind.idOf(resource)
