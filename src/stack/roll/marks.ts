// The tags that say a change to an instance is unfinished. The run that finishes it takes them off.
import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive } from '../../aws/ec2/instance.ts'
import { ec2Tags } from '../../aws/ec2/kind.ts'
import { tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import { type Emit, warningEvent } from '../../core/events.ts'
import { TAG } from '../../core/ownership.ts'
import { wasTakenIn } from '../fleet/limit.ts'
import { instancesIn } from '../owned.ts'
import type { Played } from '../run/close-up.ts'
import type { StackRun } from '../run/stack-run.ts'

/** It is a host, but `--limit` kept it from the plays, or `--tolerate-unreachable` let its loss pass. */
export function wasPassedOver({ narrowing }: StackRun, { hosts, counters }: Played, id: string): boolean {
  const names = hosts.get(id)?.names
  if (!names) return false
  return !names.some(wasTakenIn(narrowing)) || names.some((name) => (counters.get(name)?.unreachable ?? 0) > 0)
}

export async function clearMarks(run: StackRun, played: Played, emit: Emit): Promise<void> {
  const regions = new Map(run.steps.map(({ id, region }) => [id, region]))
  const known = [
    ...run.sites.flatMap(({ before }) => instancesIn(before)),
    ...[...run.roll.made.values()].map(({ after }) => after),
  ]
  const named = [...new Map(known.map((each) => [instances.idOf(each), each]))].flatMap(([id, instance]) =>
    regions.has(id) && isLive(instance) && !run.hasEnded(id) ? { id, resource: instance } : [],
  )
  const { growths } = run.cloud.instances
  const isProven = (id: string, instance: Instance) =>
    played.succeeded && tagOf(instance, TAG.rolling) !== undefined && !wasPassedOver(run, played, id)
  const proven = named.filter(({ id, resource }) => isProven(id, resource))
  for (const { id } of proven) run.roll.proven.add(id)
  const finished = [
    [TAG.rolling, proven],
    [TAG.grow, named.filter(({ id }) => growths.get(id)?.isDone)],
  ] as const
  for (const [key, all] of finished) {
    for (const { session } of run.sites) {
      const targets = all.filter(({ id }) => regions.get(id) === session.region)
      if (targets.length === 0) continue
      await ec2Tags.write(session, targets, { unset: [key] }).catch((error) => {
        if (!(error instanceof MusterError)) throw error
        emit(warningEvent(`the tag ${key} is left on instances that no longer need it: ${error.message}`))
      })
    }
  }
  for (const { resource } of named.filter(({ id }) => growths.get(id)?.isDone === false)) {
    run.remark('The volume is larger, and its file system will be grown once a play logs in', instanceName(resource))
  }
}
