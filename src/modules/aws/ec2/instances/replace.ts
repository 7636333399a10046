import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, terminate } from '../../../../aws/ec2/instance.ts'
import type { Ownership } from '../../../../aws/ownership.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import { ignoring } from '../../../../aws/runtime/errors.ts'
import { MusterError, TaskFailure } from '../../../../core/errors.ts'
import type { Step } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import type { Request } from './blueprint.ts'
import { driftOf } from './drift.ts'
import { cannotLaunch } from './run-instances.ts'
import { settle } from './settle.ts'

interface Replacement {
  readonly holders: readonly Instance[]
  readonly request: Request
  /** Why the instance that would take this one's place cannot be launched, if it cannot. */
  obstacleFor(holder: Instance): Promise<string | undefined>
  readonly seconds: number
}

/** Under `--replace`, terminates the holders that have drifted, and returns them. */
export async function retireDrifted(aws: Aws, stack: Ownership, replacement: Replacement): Promise<Instance[]> {
  const { holders, request, obstacleFor, seconds } = replacement
  if (!aws.turn?.replacing) return []
  const drifted = holders.filter((each) => !isPlaceholder(each.InstanceId) && driftOf(each, request).length > 0)
  const victims = stack.withinLimit(drifted, 'replaced')
  if (victims.length === 0) return []
  for (const victim of victims) {
    const message = await obstacleFor(victim)
    if (message === undefined) continue
    const hint = 'Nothing was terminated for it.'
    throw new TaskFailure(cannotLaunch(instanceName(victim), request, message), { error: { message } }, { hint })
  }
  await Promise.all(victims.map((victim) => refuseIfProtected(aws, victim)))
  const steps = victims.map(
    (victim): Step => ({
      action: 'replace',
      kind: instances.label,
      name: instanceName(victim),
      region: aws.ec2.region,
      id: instances.idOf(victim),
      details: driftOf(victim, request),
    }),
  )
  if (!(await aws.turn.mayReplace(steps))) return []
  for (const step of steps) stack.note(step)
  if (!aws.task.check) await terminate(aws.ec2, victims)
  await settle(aws, victims, { until: 'terminated', seconds })
  return victims
}

/** EC2 would terminate the others, and only then refuse this one. */
async function refuseIfProtected({ ec2 }: Aws, instance: Instance): Promise<void> {
  const asked = { InstanceId: instance.InstanceId, Attribute: 'disableApiTermination' as const }
  const answer = await ec2.call('DescribeInstanceAttribute', asked).catch(ignoring('UnauthorizedOperation'))
  if (!answer?.DisableApiTermination?.Value) return
  throw new MusterError(`cannot replace ${instanceName(instance)}: it has termination protection`, {
    hint: 'Nothing was terminated. Lift it first, with "termination_protection: false" and a run without --replace.',
  })
}
