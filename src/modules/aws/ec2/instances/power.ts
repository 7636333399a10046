import type { Instance } from '@aws-sdk/client-ec2'
import {
  inState,
  instanceName,
  instances,
  isProtected,
  startInstances,
  stateOf,
  stopInstances,
  terminate,
} from '../../../../aws/ec2/instance.ts'
import { isPlaceholder, placeholderAddress } from '../../../../aws/placeholders.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Aws } from '../../aws-module.ts'
import { isOurs, note, refuseIfForeign, refuseUnlessOurs } from '../../lifecycle.ts'
import { settle } from './settle.ts'

export interface Goal {
  /** `present` leaves the power as it is. `started` is running with status checks passed. */
  readonly state: 'present' | 'running' | 'started' | 'stopped' | 'rebooted' | 'restarted'
  readonly wait: boolean
  readonly seconds: number
}

export interface Powered {
  readonly instances: Instance[]
  /** The ids of those that were started or stopped. */
  readonly switched: string[]
}

const AWAITED = {
  present: 'running',
  running: 'running',
  rebooted: 'running',
  started: 'healthy',
  restarted: 'healthy',
  stopped: 'stopped',
} as const

/** Brings live instances to a power state. `addressDue` says that they get a public address when they start. */
export async function power(aws: Aws, found: readonly Instance[], goal: Goal, addressDue = false): Promise<Powered> {
  const { state, wait, seconds } = goal
  const restart = state === 'rebooted' || state === 'restarted'
  const running = restart || state === 'stopped' ? inState(found, 'pending', 'running') : []
  const toStop = withinLimit(aws, running, restart ? 'restarted' : 'stopped')
  const toStart = restart
    ? found.filter((each) => toStop.includes(each) || !running.includes(each))
    : state === 'running' || state === 'started'
      ? inState(found, 'stopping', 'stopped')
      : []
  const switched = [...new Set([...toStop, ...toStart])]
  const verb = restart ? 'restart' : state === 'stopped' ? 'stop' : 'start'
  for (const instance of switched) refuseIfForeign(aws, instances, instance, `${verb} it`)
  for (const each of switched) {
    note(aws, instances, each, { action: 'change', name: instanceName(each), details: [verb] })
  }
  const outcome = (all: readonly Instance[]) => ({ instances: [...all], switched: switched.map(instances.idOf) })
  if (aws.task.check) return outcome(found.map((each) => foresee(aws, each, toStart.includes(each), addressDue)))

  // EC2 refuses to stop an instance that is still starting, and to start one that is still stopping.
  await settle(aws, inState(toStop, 'pending'), { until: 'running', seconds })
  await stopInstances(aws.ec2, toStop)
  await settle(
    aws,
    toStart.filter((each) => stateOf(each) !== 'stopped'),
    { until: 'stopped', seconds },
  )
  await startInstances(aws.ec2, toStart)

  const until = AWAITED[state]
  const isUnsettled = (each: Instance) => {
    if (running.includes(each) && !toStop.includes(each)) return false
    if (switched.includes(each) || stateOf(each) === 'pending') return true
    if (stateOf(each) !== 'running') return state === 'stopped' && stateOf(each) === 'stopping'
    return state === 'started' || (addressDue && !each.PublicIpAddress && isJustLaunched(each))
  }
  const due = until !== 'stopped' && (addressDue || (restart && found.every(({ PublicIpAddress }) => PublicIpAddress)))
  const settled = await settle(aws, wait ? found.filter(isUnsettled) : [], { until, seconds, addressDue: due })
  const latest = new Map(settled.map((each) => [each.InstanceId, each]))
  const all = found.map((each) => latest.get(each.InstanceId) ?? each)
  const started = new Set(toStart.map(instances.idOf))
  for (const instance of all) {
    aws.task.cloud.instances.learn(instance, { ec2: aws.ec2, booting: started.has(instances.idOf(instance)) })
    if (aws.ec2.created.has(instances.idOf(instance))) aws.task.cloud.instances.announce(instance)
  }
  return outcome(all)
}

/** An instance that would be started has no public address yet, and cannot be asked anything. */
function foresee({ task }: Aws, found: Instance, starts: boolean, addressDue: boolean): Instance {
  const planned = starts && stateOf(found) !== 'running' && !task.dryRun
  const instance = planned && addressDue ? { ...found, PublicIpAddress: placeholderAddress() } : found
  task.cloud.instances.learn(instance, { planned })
  return instance
}

const isJustLaunched = ({ LaunchTime }: Instance) => Date.now() - (LaunchTime?.getTime() ?? 0) < 2 * 60_000

/** `--limit` is about the stack's hosts, so it does not bound what a task does to other instances, or to its own launch. */
export function withinLimit(aws: Aws, all: readonly Instance[], verb: string): Instance[] {
  const isNew = ({ InstanceId = '' }: Instance) => aws.ec2.created.has(InstanceId) || isPlaceholder(InstanceId)
  const bounded = new Set(all.filter((each) => isOurs(aws, each) && !isNew(each)))
  const allowed = new Set(aws.stack?.withinLimit([...bounded], verb) ?? all)
  return all.filter((each) => allowed.has(each) || !bounded.has(each))
}

/** Gives those that it terminated. */
export async function destroy(aws: Aws, meant: readonly Instance[], { wait, seconds }: Omit<Goal, 'state'>) {
  for (const victim of meant) refuseUnlessOurs(aws, instances, victim, 'terminate it')
  const victims = withinLimit(aws, meant, 'terminated')
  const guarded = aws.stack && !aws.stack.roll.flags.force && victims.find(isProtected)
  if (guarded) {
    throw new MusterError(`this task would terminate ${instanceName(guarded)}, which is protected`, {
      hint: 'Nothing was terminated. Add --force if you mean it.',
    })
  }
  // The other instance of a slot that is being rolled would be left with nothing to name it.
  const all = [...victims, ...victims.flatMap((each) => aws.stack?.roll.hiddenBeside(each) ?? [])]
  const steps = all.map((each) =>
    note(aws, instances, each, { action: 'remove', name: instanceName(each), details: [] }),
  )
  if (aws.task.check || victims.length === 0) return victims
  aws.stack?.announceRemoval(steps)
  const end = () => terminate(aws.ec2, all)
  await (aws.stack ? aws.stack.outOfService(aws.session, all, end) : end())
  return wait ? (await settle(aws, all, { until: 'terminated', seconds })).slice(0, victims.length) : victims
}
