import type { Block, Step } from '../../playbook/model.ts'
import { type Following, following, NOTHING_FOLLOWS } from '../ahead/following.ts'
import { takeOut } from '../tasks/settle.ts'
import { runTask } from '../tasks/task.ts'
import { enterBlock, type Frame } from './frame.ts'
import { growFileSystems } from './growth.ts'
import { runInclude } from './includes.ts'
import { runMeta } from './meta.ts'
import { runRole } from './roles.ts'
import { isSelected } from './selection.ts'
import type { Stage } from './stage.ts'
import { leaves, type Placed } from './walk.ts'

/** Runs steps in order, each on all the hosts that are left. Gives the hosts that failed and were not rescued. */
export async function runSteps(
  stage: Stage,
  steps: readonly Step[],
  hosts: readonly string[],
  frame: Frame,
  after = NOTHING_FOLLOWS,
) {
  const failed = new Set<string>()
  const collectDoomed = () => {
    if (stage.doomed.size > 0) for (const host of hosts) if (stage.doomed.delete(host)) failed.add(host)
  }
  for (const [index, step] of steps.entries()) {
    stage.run.signal.throwIfAborted()
    collectDoomed()
    const left = () => hosts.filter((host) => !failed.has(host) && stage.canRun(host))
    if (frame === stage.frame) for (const host of await growFileSystems(stage, left())) failed.add(host)
    const active = left()
    if (active.length === 0) break
    const next = following(steps, index + 1, frame, after)
    for (const host of await runStep(stage, step, active, frame, next)) failed.add(host)
  }
  collectDoomed()
  return failed
}

async function runStep(stage: Stage, step: Step, hosts: string[], frame: Frame, next: Following): Promise<Set<string>> {
  if (step.kind === 'block') return runBlock(stage, step, hosts, frame, next)
  if (step.kind === 'role') return runRole(stage, step, hosts, frame)
  if (!isSelected(stage, { step, frame })) return new Set()
  if (step.kind === 'task') return runTask(stage, step, hosts, frame, next)
  stage.ahead.barrier()
  return step.kind === 'meta' ? runMeta(stage, step, hosts, frame) : runInclude(stage, step, hosts, frame)
}

async function runBlock(
  stage: Stage,
  block: Block,
  hosts: string[],
  around: Frame,
  next: Following,
): Promise<Set<string>> {
  const last = enterBlock(around, block)
  const frame = block.always.length > 0 ? { ...last, beforeAlways: true } : last
  const rescues = block.rescue.length > 0
  const afterBody = following(block.always, 0, last, next)
  const inBody = await runSteps(stage, block.body, hosts, rescues ? { ...frame, rescuable: true } : frame, afterBody)
  const lost = new Set(rescues ? [...inBody].filter((host) => stage.pastRescue.delete(host)) : [])
  for (const host of around.rescuable ? [] : lost) takeOut(stage, host, 'stopped')
  const toRescue = hosts.filter((host) => inBody.has(host) && !lost.has(host))
  // The rest of the body did not run for these, which `--prune` must know.
  if (rescues && toRescue.length > 0) stage.run.whole = false
  else if (rescues && lost.size === 0) dismissRescue(stage, block, frame)
  const unrescued = rescues ? await runSteps(stage, block.rescue, toRescue, frame) : inBody
  return new Set([...unrescued, ...lost, ...(await runSteps(stage, block.always, hosts, last, next))])
}

/** Once the body has done its work, the rescue stands for nothing, and keeps nothing from being an orphan. */
function dismissRescue({ run }: Stage, block: Block, frame: Frame): void {
  const ran = ({ step }: Placed) => step.kind !== 'meta' && !run.skipped.has(step) && !run.unreached.has(step)
  if (!leaves(block.body, frame).some(ran)) return
  for (const { step } of leaves(block.rescue, frame)) if (step.kind !== 'meta') run.unreached.delete(step)
}
