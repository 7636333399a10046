import { instances } from '../../../aws/ec2/instance.ts'
import { findBalancers, loadBalancers } from '../../../aws/elb/load-balancer.ts'
import { elbService } from '../../../aws/elb/service.ts'
import { findTargetGroups, targetGroups } from '../../../aws/elb/target-group.ts'
import type { Registration } from '../../../aws/elb/targets.ts'
import { registrationsOf, targetsIn } from '../../../aws/elb/targets.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import type { ResourceKind } from '../../../aws/resource-kind.ts'
import type { Tagged } from '../../../aws/tags.ts'
import { groupBy } from '../../../core/lists.ts'
import { boolean, listOf, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import { awsModule } from '../aws-module.ts'
import { planned, requireNamed } from '../named.ts'
import { snakeCase } from '../results.ts'
import { balancerFields } from './balancer.ts'
import { targetGroupFields } from './elb-target-group.ts'
import { elbOf } from './named.ts'

const about = { service: elbService, manages: [] }

/** Under `plan`, a name or an ARN may be that of one which an earlier task would make. */
async function listNamed<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  given: readonly string[] | undefined,
  list: (real: string[] | undefined) => Promise<T[]>,
): Promise<T[]> {
  if (!given?.length) return list(undefined)
  const keysOf = (each: T) => [kind.idOf(each), kind.nameOf?.(each) ?? '']
  const foreseen = planned(aws, kind).filter((each) => keysOf(each).some((key) => given.includes(key)))
  const real = given.filter((key) => !foreseen.flatMap(keysOf).includes(key))
  return [...(real.length > 0 ? await list(real) : []), ...foreseen]
}

const balancerInfo = (name: string, type?: 'network') =>
  awsModule({
    ...about,
    name: `${name}_info`,
    aliases: [`${name}_facts`],
    summary: type ? 'List network load balancers. Ansible lacks it.' : 'List load balancers of every type.',
    params: {
      names: listOf(text()),
      load_balancer_arns: listOf(text()),
      include_attributes: boolean().default(true),
      include_listeners: boolean().default(true),
      include_listener_rules: boolean().default(true),
    },
    prepare: (args) => atMostOne(args, 'names', 'load_balancer_arns'),
    async run(aws, args) {
      const elb = elbOf(aws)
      const listed = await listNamed(aws, loadBalancers, args.names ?? args.load_balancer_arns, (real) =>
        findBalancers(elb, args.names ? { Names: real } : { LoadBalancerArns: real }),
      )
      const shown = {
        attributes: args.include_attributes,
        listeners: args.include_listeners,
        rules: args.include_listener_rules,
      }
      const fields = listed
        .filter(({ Type }) => Type === (type ?? Type))
        .map((each) => balancerFields(elb, each, shown, 'all tags'))
      return { changed: false, load_balancers: await Promise.all(fields) }
    },
  })

export const elbApplicationLbInfo = balancerInfo('elb_application_lb')
export const elbNetworkLbInfo = balancerInfo('elb_network_lb', 'network')

export const elbTargetGroupInfo = awsModule({
  ...about,
  name: 'elb_target_group_info',
  aliases: ['elb_target_group_facts'],
  summary: 'List target groups.',
  params: {
    names: listOf(text()),
    target_group_arns: listOf(text()),
    load_balancer_arn: text(),
    collect_targets_health: boolean().default(false),
  },
  prepare: (args) => atMostOne(args, 'names', 'target_group_arns', 'load_balancer_arn'),
  async run(aws, { names, target_group_arns, load_balancer_arn: LoadBalancerArn, collect_targets_health }) {
    const elb = elbOf(aws)
    const listed = await listNamed(aws, targetGroups, names ?? target_group_arns, async (real) =>
      isPlaceholder(LoadBalancerArn)
        ? []
        : findTargetGroups(elb, names ? { Names: real } : { TargetGroupArns: real, LoadBalancerArn }),
    )
    const fields = listed.map(async (group) => ({
      ...(await targetGroupFields(elb, group, 'all tags')),
      targets_health_description: collect_targets_health ? (await targetsIn(elb, group)).map(snakeCase) : undefined,
    }))
    return { changed: false, target_groups: await Promise.all(fields) }
  },
})

export const elbTargetInfo = awsModule({
  ...about,
  name: 'elb_target_info',
  aliases: ['elb_target_facts'],
  summary: 'List the target groups that an instance is in.',
  params: { instance_id: text().required(), get_unused_target_groups: boolean().default(true) },
  async run(aws, args) {
    const all = await registrationsOf(elbOf(aws), [await requireNamed(aws, instances, args.instance_id)])
    const shown = all.filter(({ group }) => args.get_unused_target_groups || group.LoadBalancerArns?.length)
    const instance_target_groups = [...groupBy(shown, ({ group }) => group)].map(([group, registrations]) => ({
      target_group_arn: group.TargetGroupArn,
      target_group_type: group.TargetType,
      targets: registrations.map(targetFields),
    }))
    return { changed: false, instance_target_groups }
  },
})

const targetFields = ({ target, found }: Registration) => ({
  target_id: target.Id,
  target_port: target.Port,
  target_az: target.AvailabilityZone ?? null,
  target_health: snakeCase(found.TargetHealth ?? {}),
})
