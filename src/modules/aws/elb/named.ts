// Load balancers and target groups are found by name.

import type { LoadBalancer } from '../../../aws/elb/load-balancer.ts'
import { findBalancers, loadBalancers } from '../../../aws/elb/load-balancer.ts'
import type { Elb } from '../../../aws/elb/service.ts'
import { elbService } from '../../../aws/elb/service.ts'
import type { TargetGroup } from '../../../aws/elb/target-group.ts'
import { findTargetGroups, targetGroups } from '../../../aws/elb/target-group.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import type { ResourceKind } from '../../../aws/resource-kind.ts'
import { lookUntil } from '../../../aws/runtime/wait.ts'
import type { Tagged } from '../../../aws/tags.ts'
import { MusterError } from '../../../core/errors.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import { inSession } from '../aws-module.ts'
import { planned, plannedToBuildOn } from '../named.ts'

export const elbOf = ({ session }: Aws): Elb => session.api(elbService)

export const elbName = () =>
  text()
    .required()
    .map((given, name) => {
      if (/^(?!-)[a-z\d-]{1,32}(?<!-)$/i.test(given)) return given
      const hint = 'Use up to 32 letters, digits and hyphens, with no hyphen at either end.'
      throw new ParameterError(name, `${JSON.stringify(given)} cannot be a name in Elastic Load Balancing`, hint)
    })

/** What this run made may be missing from the next answers. `part` is in the id of what is looked for. */
async function outwaiting<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, part: RegExp, look: () => Promise<T[]>) {
  const isNew = [...aws.session.created].some((id) => part.test(id))
  const found = await lookUntil(aws.session, isNew ? 12 * aws.session.lagMs : 0, async () => (await look())[0])
  return found && !aws.stack?.hasEnded(kind.idOf(found)) ? found : undefined
}

export async function balancerNamed(aws: Aws, name: string): Promise<LoadBalancer | undefined> {
  const look = () => findBalancers(elbOf(aws), { Names: [name] })
  const found = await outwaiting(aws, loadBalancers, new RegExp(`^(app|net)/${name}/`), look)
  return found ?? planned(aws, loadBalancers).find(({ LoadBalancerName }) => LoadBalancerName === name)
}

export async function targetGroupNamed(aws: Aws, name: string): Promise<TargetGroup | undefined> {
  const look = () => findTargetGroups(elbOf(aws), { Names: [name] })
  const found = await outwaiting(
    aws,
    targetGroups,
    new RegExp(`^targetgroup/${elbName().read(name, 'the name')}/`),
    look,
  )
  return found ?? planned(aws, targetGroups).find(({ TargetGroupName }) => TargetGroupName === name)
}

/** By its name or its ARN. The hosts of a play share the look-up. */
export async function requireTargetGroup(aws: Aws, given: string): Promise<TargetGroup> {
  const isMeant = ({ TargetGroupName, TargetGroupArn }: TargetGroup) =>
    TargetGroupName === given || TargetGroupArn === given
  const name = /:targetgroup\/([^/]+)/.exec(given)?.[1] ?? given
  const found = isPlaceholder(given)
    ? undefined
    : await elbOf(aws).shared(`target group ${name} ${aws.task.check}`, (elb) =>
        targetGroupNamed(inSession(aws, elb), name),
      )
  const group = [...(found ? [found] : []), ...plannedToBuildOn(aws, targetGroups)].find(isMeant)
  if (group) return group
  throw new MusterError(`there is no target group "${given}" in ${aws.session.region}`, {
    hint: 'Add an elb_target_group task before this one.',
  })
}
