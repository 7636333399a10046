// Resources that a task names by id, which under `plan` may be a placeholder.
import type { Cloud } from '../../aws/cloud.ts'
import { findById, type Kind } from '../../aws/ec2/kind.ts'
import { lookUntil } from '../../aws/runtime/wait.ts'
import { type Tagged, tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import type { Aws } from './aws-module.ts'
import { isPlaceholder } from './placeholders.ts'

const foreseenByRun = new WeakMap<Cloud, Map<string, { resource: Tagged; dryRun: boolean }>>()

export function rememberPlanned<T extends Tagged>({ task }: Aws, kind: Kind<T>, resource: T): void {
  const all = foreseenByRun.get(task.cloud) ?? new Map()
  foreseenByRun.set(task.cloud, all.set(kind.idOf(resource), { resource, dryRun: task.dryRun }))
}

function foreseen<T extends Tagged>({ task }: Aws, kind: Kind<T>, withDryRuns: boolean): T[] {
  const all = task.check ? [...(foreseenByRun.get(task.cloud) ?? [])] : []
  return all.flatMap(([id, { resource, dryRun }]) =>
    id.startsWith(`${kind.idPrefix}-`) && (withDryRuns || !dryRun) ? (resource as T) : [],
  )
}

/** What earlier tasks of this check or plan would have created. To a task that really acts, there is no such thing. */
export const planned = <T extends Tagged>(aws: Aws, kind: Kind<T>): T[] => foreseen(aws, kind, false)

/** Also what a dry run foresaw. A task in check mode may build on that, but never takes it for its own work done. */
export const plannedToBuildOn = <T extends Tagged>(aws: Aws, kind: Kind<T>): T[] => foreseen(aws, kind, true)

/** Finds it even if it is only planned or is too new to be listed. */
export async function findNamed<T extends Tagged>(aws: Aws, kind: Kind<T>, id: string): Promise<T | undefined> {
  const { ec2 } = aws
  if (isPlaceholder(id)) return plannedToBuildOn(aws, kind).find((resource) => kind.idOf(resource) === id)
  return lookUntil(ec2, ec2.created.has(id) ? 12 * ec2.lagMs : 0, () => findById(ec2, kind, id))
}

export async function requireNamed<T extends Tagged>(aws: Aws, kind: Kind<T>, id: string): Promise<T> {
  const found = await findNamed(aws, kind, id)
  if (found) return found
  throw new MusterError(`there is no ${kind.label} "${id}" in ${aws.ec2.region}`, {
    hint: 'Check the id and the region.',
  })
}

export const nameOf = <T extends Tagged>(kind: Kind<T>, resource: T) => tagOf(resource, 'Name') ?? kind.idOf(resource)
