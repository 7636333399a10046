import type { TargetDescription, TargetHealthDescription } from '@aws-sdk/client-elastic-load-balancing-v2'
import { instanceName, instances } from '../../../aws/ec2/instance.ts'
import { elbService } from '../../../aws/elb/service.ts'
import type { TargetGroup } from '../../../aws/elb/target-group.ts'
import { targetGroups } from '../../../aws/elb/target-group.ts'
import { deregister, describeHealth, healthOf, isDraining, register, UNHEALTHY_HINT } from '../../../aws/elb/targets.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { lookUntil } from '../../../aws/runtime/wait.ts'
import { MusterError } from '../../../core/errors.ts'
import { boolean, integer, oneOf, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import { awsModule } from '../aws-module.ts'
import { refuseEmpty, requireOneOf } from '../identity.ts'
import { update } from '../lifecycle.ts'
import { planned } from '../named.ts'
import { snakeCase } from '../results.ts'
import { elbOf, requireTargetGroup } from './named.ts'

export const elbTarget = awsModule({
  name: 'elb_target',
  summary: 'Register a target with a target group, or deregister it.',
  service: elbService,
  manages: [],
  movesTraffic: true,
  params: {
    target_group_arn: text(),
    target_group_name: text(),
    target_id: text().required(),
    target_port: integer().describe("The group's own by default."),
    target_az: text(),
    state: oneOf('present', 'absent').required(),
    deregister_unused: boolean().default(false),
    target_status: oneOf('initial', 'healthy', 'unhealthy', 'unused', 'draining', 'unavailable').describe(
      'Wait for this, even if nothing has to change.',
    ),
    target_status_timeout: integer().default(60),
  },
  prepare(args) {
    refuseEmpty(args, 'target_id', 'target_group_arn', 'target_group_name')
    atMostOne(args, 'target_group_arn', 'target_group_name')
    requireOneOf(args, 'say which group', 'target_group_arn', 'target_group_name')
  },
  overlap: (args) => JSON.stringify([args.target_id, args.target_port]),

  async run(aws, args) {
    const { stack, task, session } = aws
    const elb = elbOf(aws)
    const group = await requireTargetGroup(aws, args.target_group_arn ?? args.target_group_name ?? '')
    const target = { Id: args.target_id, Port: args.target_port, AvailabilityZone: args.target_az }
    const found = await healthOf(elb, group, target)
    const isIn = found !== undefined && !isDraining(found)
    const isSpared = found?.TargetHealth?.State === 'unused' && !args.deregister_unused
    const joins = args.state === 'present'
    const changed = joins ? !isIn : isIn && !isSpared
    const change = {
      what: `${joins ? 'register' : 'deregister'} ${targetName(aws, target)}`,
      apply: () => (joins ? register : deregister)(elb, group, [target]),
    }
    // That is how a later roll knows to look for its instances in target groups.
    if (!task.dryRun) await stack?.recordKind(targetGroups, session.region)
    const changes = changed && !isPlaceholder(group.TargetGroupArn) ? [change] : []
    await update(aws, targetGroups, group, { name: group.TargetGroupName ?? '', changes })
    const { target_status: state, target_status_timeout: seconds } = args
    if (state && !task.check) await untilTargetIs(aws, group, target, state, seconds)
    const latest = (changed || state) && !task.check ? await healthOf(elb, group, target) : found
    return { changed, target_health_descriptions: snakeCase(latest ?? {}), target_group_arn: group.TargetGroupArn }
  },
})

export function targetName(aws: Aws, { Id = '' }: TargetDescription): string {
  const foreseen = planned(aws, instances).find(({ InstanceId }) => InstanceId === Id)
  return foreseen ? instanceName(foreseen) : Id
}

/** One that is not registered counts as `unused`. */
export async function untilTargetIs(
  aws: Aws,
  group: TargetGroup,
  target: TargetDescription,
  state: string,
  seconds: number,
) {
  const what = `${target.Id} to be ${state} in ${group.TargetGroupName}`
  let latest: TargetHealthDescription | undefined
  const isReached = await lookUntil(aws.session, seconds * 1000, async () => {
    latest = await healthOf(elbOf(aws), group, target)
    if ((latest?.TargetHealth?.State ?? 'unused') === state) return true
    return void aws.task.waiting(`for ${what}`)
  })
  if (isReached) return
  throw new MusterError(`timed out after ${seconds} s waiting for ${what}: it is ${describeHealth(latest)}`, {
    hint: state === 'healthy' ? UNHEALTHY_HINT : undefined,
  })
}
