// What the flags of a roll mean for the instances that hold a task's slots.
import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isProtected } from '../../../../../aws/ec2/instance.ts'
import { isPlaceholder } from '../../../../../aws/placeholders.ts'
import type { Proposal } from '../../../../../aws/rolling.ts'
import { allSettled } from '../../../../../core/all-settled.ts'
import { MusterError } from '../../../../../core/errors.ts'
import type { Aws } from '../../../aws-module.ts'
import { note } from '../../../lifecycle.ts'
import type { Occupant } from '../launch/occupy.ts'
import type { Filling } from '../launch/vacancies.ts'
import { type Drift, driftOf } from './drift.ts'
import { prepareReplacement } from './replace.ts'
import { prepareResize, whyNotResized } from './resize.ts'

/** A change that has been checked, and is made if its batch is the current one. */
export interface Prepared extends Proposal {
  /** Gives nothing if it had to be put off after all. */
  carryOut(): Promise<Occupant | undefined>
}

export interface Holder {
  readonly instance: Instance
  readonly drift: Drift
  /** One that an earlier roll launched, and that is still what the file says. */
  readonly successor: Instance | undefined
}

type Remedy = 'replaced' | 'resized' | undefined

/** Each holder, or the instance that stands for it in this batch. */
export async function changeHolders(aws: Aws, filling: Filling, found: readonly Instance[]): Promise<Occupant[]> {
  const { stack } = filling
  const current = found.map((each) => stack.roll.successorOf(instances.idOf(each)) ?? each)
  const holders = await allSettled(current.map((instance) => examine(aws, filling, instance)))
  const remedies = await allSettled(holders.map((holder) => remedyFor(aws, filling, holder)))
  const chosen = (remedy: 'replaced' | 'resized') =>
    new Set(
      stack.withinLimit(
        current.filter((_, index) => remedies[index] === remedy),
        remedy,
      ),
    )
  const [toReplace, toResize] = [chosen('replaced'), chosen('resized')]
  const changes = await allSettled(
    holders.map(async (holder) => {
      if (toResize.has(holder.instance)) return prepareResize(aws, filling, holder)
      const replaces = toReplace.has(holder.instance) && !isSpared(filling, holder)
      return replaces ? prepareReplacement(aws, filling, holder) : undefined
    }),
  )
  const proposals = changes.flatMap((change) => change ?? [])
  const due = proposals.length > 0 ? await aws.turn?.propose(proposals) : undefined
  return allSettled(
    holders.map(async (holder, index) => {
      const change = changes[index]
      const occupant = change && due?.has(change) ? await change.carryOut() : undefined
      if (!occupant) noteUnfinished(aws, holder)
      return occupant ?? { instance: holder.instance, launched: false }
    }),
  )
}

async function examine(aws: Aws, { stack, blueprint, roster }: Filling, instance: Instance): Promise<Holder> {
  const drift = await driftOf(aws, instance, blueprint)
  for (const successor of roster.successorsOf(instance)) {
    const isOwn = stack.roll.hasChanged(instances.idOf(successor))
    if (isOwn || (await driftOf(aws, successor, blueprint)).details.length === 0) return { instance, drift, successor }
  }
  return { instance, drift, successor: undefined }
}

/** The gentlest of what the flags allow. */
async function remedyFor(aws: Aws, { stack: { roll }, blueprint }: Filling, holder: Holder): Promise<Remedy> {
  const { instance, drift, successor } = holder
  const id = instances.idOf(instance)
  if (!aws.turn || isPlaceholder(id) || roll.hasChanged(id) || aws.ec2.created.has(id)) return undefined
  if (roll.recreates(instance) || (roll.flags.replace && successor)) return 'replaced'
  if (drift.details.length === 0) return undefined
  const canResize = roll.flags.resize && (drift.hasOtherType || drift.disks.some(({ growth }) => growth))
  if (!roll.flags.replace) return canResize && !successor ? 'resized' : undefined
  return canResize && drift.isResizable && !(await whyNotResized(aws, blueprint, holder)) ? 'resized' : 'replaced'
}

function isSpared({ stack, blueprint }: Filling, { instance }: Holder): boolean {
  if (stack.roll.flags.force || !(blueprint.protect ?? isProtected(instance))) return false
  if (stack.roll.recreates(instance)) {
    throw new MusterError(`cannot recreate ${instanceName(instance)}: it is protected`, {
      hint: 'Nothing was terminated. Add --force, or leave it out of the pattern.',
    })
  }
  stack.remark('Not replaced, being protected without --force', instanceName(instance))
  return true
}

/** A successor that the file still calls for is no orphan. */
function noteUnfinished(aws: Aws, { instance, drift, successor }: Holder): void {
  if (!successor || drift.details.length === 0) return
  const name = instanceName(instance)
  const details = [`unfinished roll: ${successor.InstanceId} is running beside it, to take its place`]
  note(aws, instances, instance, { action: 'drift', name, details, flag: '--replace' })
  note(aws, instances, successor, { action: 'keep', name, details: [`the successor of ${instance.InstanceId}`] })
}
