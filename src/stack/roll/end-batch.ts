// After a run of the file: the predecessors go, if their successors have proved themselves.

import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive, stateOf } from '../../aws/ec2/instance.ts'
import { pollerOf } from '../../aws/ec2/poller.ts'
import { type Ec2, ec2Service } from '../../aws/ec2/service.ts'
import type { Registration } from '../../aws/elb/targets.ts'
import { isDraining, UNHEALTHY_HINT } from '../../aws/elb/targets.ts'
import { tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import type { Emit } from '../../core/events.ts'
import { firstNames, groupBy } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import { identityIn } from '../fleet/host-tags.ts'
import { instancesIn } from '../owned.ts'
import type { Played } from '../run/close-up.ts'
import type { StackRun } from '../run/stack-run.ts'
import { resourceOf } from '../run/steps.ts'
import { removeInstances } from '../teardown/instances.ts'
import { passedOn, putInService, registrationsIn } from '../traffic.ts'
import type { Made } from './batch.ts'
import { clearMarks, wasPassedOver } from './marks.ts'
import type { Roll } from './roll.ts'

const START_MS = 600_000

/** Says whether the file must run again. Throws if the roll has to stop though the plays succeeded. */
export async function endBatch(roll: Roll, run: StackRun, played: Played, emit: Emit): Promise<boolean> {
  const { admitted, deferred, made } = run.roll
  await run.naming.finished()
  if (played.succeeded) await bringIntoService(run, played, emit)
  await clearMarks(run, played, emit)
  if (!played.succeeded) return false
  for (const { session } of run.sites) for (const id of session.created) roll.changed.add(id)
  const failed = [...admitted.values()].filter(({ id }) => !made.has(id))
  if (failed.length > 0) throw stopped(`the task that was to change ${firstNames(failed, 5)} failed`)

  const unproven = [...made.values()].filter((each) => wasPassedOver(run, played, instances.idOf(each.after)))
  if (unproven[0]) throw stopped(`the plays did not reach ${describe(unproven[0].after)}`)
  const successions = [...made.values()].filter(({ isSuccession }) => isSuccession)
  const strangers = successions.filter((each) => isStranger(each, played))
  if (strangers.length > 0) return tryOnceMore(roll, strangers, played)

  for (const [region, pairs] of groupBy(successions, ({ before }) => admitted.get(instances.idOf(before))?.region)) {
    const site = run.sites.find(({ session }) => session.region === region)
    if (site) await retire(run, site.session.api(ec2Service), pairs, emit)
  }
  run.roll.announce('done')
  roll.batchesDone += Math.sign(admitted.size)
  roll.instancesDone += admitted.size
  return deferred.size > 0
}

const describe = (instance: Instance) => `${instanceName(instance)} (${instance.InstanceId})`

const stopped = (why: string, hint = 'Mend that, and run the same command again.') =>
  new MusterError(`the roll has stopped, because ${why}`, { hint })

/** The predecessor was a host, and the successor has not become one. */
function isStranger({ before, after }: Made, { hosts, coverage }: Played): boolean {
  const wasHost = hosts.has(instances.idOf(before)) || (!coverage.whole && identityIn(before) !== undefined)
  return wasHost && !hosts.has(instances.idOf(after))
}

/** Each configured instance gets its predecessor's places in target groups, and must be healthy in all that it has. */
async function bringIntoService(run: StackRun, played: Played, emit: Emit): Promise<void> {
  for (const site of run.sites) {
    const isHere = (id: string) => run.steps.some((step) => step.id === id && step.region === site.session.region)
    const unfinished = instancesIn(site.before).filter(
      (each) => tagOf(each, TAG.rolling) && !run.roll.made.has(instances.idOf(each)),
    )
    const changes = [
      ...run.roll.made.values(),
      ...unfinished.map((each) => ({ before: each, after: each, isSuccession: false })),
    ].filter((each) => {
      const id = instances.idOf(each.after)
      const isUp = isLive(each.after) && !run.hasEnded(id) && !wasStopped(run, each.after)
      return isHere(id) && isUp && !wasPassedOver(run, played, id) && !(each.isSuccession && isStranger(each, played))
    })
    const known = await registrationsIn(
      site,
      changes.flatMap(({ before, after }) => [before, after]),
    )
    const placesOf = (all: readonly Registration[], { InstanceId }: Instance) =>
      all.filter(({ instance }) => instance.InstanceId === InstanceId)
    const wanted = changes.flatMap(({ before, after }) => {
      const own = placesOf(known, after).filter(({ found }) => !isDraining(found))
      const isTaken = ({ group }: Registration) =>
        own.some((each) => each.group.TargetGroupArn === group.TargetGroupArn)
      const former = placesOf([...run.vacated, ...known], before).filter(
        (each) => !isDraining(each.found) && !isTaken(each),
      )
      return [...own, ...former.filter(({ group }) => group.VpcId === after.VpcId).map((each) => passedOn(each, after))]
    })
    const trouble = await putInService(site.session, wanted, emit)
    if (trouble) throw stopped(trouble, `${UNHEALTHY_HINT} Mend that, and run the same command again.`)
  }
}

/** The file wants it stopped. A resize stops an instance too, and starts it again. */
function wasStopped({ steps }: StackRun, instance: Instance): boolean {
  const switches = steps.flatMap(({ id, details }) => (id === instance.InstanceId ? details : []))
  const last = switches.findLast((detail) => detail === 'stop' || detail === 'start')
  return last === undefined ? stateOf(instance) === 'stopped' : last === 'stop'
}

/** An inventory that is read from EC2 has the successors only when it is read again. */
function tryOnceMore({ retried }: Roll, strangers: readonly Made[], { hosts }: Played): true {
  for (const { before, after } of strangers) {
    if (retried.has(instances.idOf(before)) || !hosts.has(instances.idOf(before))) {
      const hint = 'Add it with add_host, in a task that runs. Or use --destroy-first, and configure it afterwards.'
      throw stopped(`${describe(after)} did not become a host, so no play has configured it`, hint)
    }
    retried.add(instances.idOf(before))
  }
  return true
}

async function retire(run: StackRun, ec2: Ec2, pairs: readonly Made[], emit: Emit): Promise<void> {
  // A task need not wait for its launch, and EC2 may still take a pending instance back.
  const seen = await pollerOf(ec2).watch({
    stack: run.stack,
    signal: ec2.signal,
    decide({ instances: seen }, waitedMs) {
      const isSettled = ({ after }: Made) => {
        const now = seen.get(instances.idOf(after))
        return now ? stateOf(now) !== 'pending' : waitedMs > 2 * ec2.lagMs
      }
      return pairs.every(isSettled) || waitedMs > START_MS ? seen : undefined
    },
  })
  const standing = pairs.filter(({ before }) => isLive(seen.get(instances.idOf(before)) ?? before))
  for (const { after } of standing) {
    const now = seen.get(instances.idOf(after))
    if (now && (stateOf(now) === 'running' || (isLive(now) && wasStopped(run, after)))) continue
    const reason = now?.StateReason?.Message
    throw stopped(`${describe(after)} is ${now ? stateOf(now) : 'not listed'}${reason ? `: ${reason}` : ''}`)
  }
  const victims = standing.map(({ before }) => before)
  const refused = await run.outOfService(ec2, victims, () =>
    removeInstances(ec2, run.stack, victims, run.roll.flags.force),
  )
  const gone = pairs.map(({ before }) => before).filter((each) => !refused.has(instances.idOf(each)))
  run.roll.noteEnded(gone)
  for (const step of gone.flatMap((each) => run.roll.admitted.get(instances.idOf(each)) ?? [])) {
    emit({ type: 'removed', ...resourceOf(step) })
  }
  const [left] = victims.filter((each) => refused.has(instances.idOf(each)))
  if (left) throw stopped(`${describe(left)} is still there: ${refused.get(instances.idOf(left))}`)
}
