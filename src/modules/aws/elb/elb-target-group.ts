import type { Tag, TargetDescription } from '@aws-sdk/client-elastic-load-balancing-v2'
import type { Elb } from '../../../aws/elb/service.ts'
import { elbService } from '../../../aws/elb/service.ts'
import type { TargetGroup } from '../../../aws/elb/target-group.ts'
import { targetGroups } from '../../../aws/elb/target-group.ts'
import { deregister, isDraining, isSameTarget, register, targetsIn } from '../../../aws/elb/targets.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { allSettled } from '../../../core/all-settled.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import { awsModule } from '../aws-module.ts'
import type { Adjustment } from '../converge.ts'
import { converge } from '../converge.ts'
import { refuseEmpty, requireOneOf } from '../identity.ts'
import { remove } from '../lifecycle.ts'
import { resourceFields } from '../results.ts'
import { attributeChanges, attributeFields, attributesOfGroup } from './attributes.ts'
import { targetName, untilTargetIs } from './elb-target.ts'
import {
  type TargetGroupArgs as Args,
  attributesOf,
  fixedSettingsOf,
  healthCheckOf,
  targetGroupParams,
} from './elb-target-group-params.ts'
import { elbOf, targetGroupNamed } from './named.ts'

export const elbTargetGroup = awsModule({
  name: 'elb_target_group',
  summary: 'Create, change or remove a target group.',
  service: elbService,
  manages: [targetGroups],
  notes: [
    'Under `up`, a task with no `targets` leaves those that are registered, and an instance that a roll is replacing is left for the roll to drain.',
  ],
  params: targetGroupParams,
  prepare(args) {
    refuseEmpty(args, 'vpc_id')
    if (args.state === 'absent') return
    if (args.targets && !args.modify_targets)
      throw new ParameterError('targets', 'targets needs "modify_targets: true"')
    const needed = args.target_type === 'lambda' ? [] : (['protocol', 'port', 'vpc_id'] as const)
    for (const name of needed) requireOneOf(args, 'describe the target group', name)
  },

  async run(aws, args) {
    const { name, tags } = args
    const found = await targetGroupNamed(aws, name)
    if (args.state === 'absent') {
      if (found) await remove(aws, targetGroups, found, name)
      return { changed: found !== undefined }
    }
    if (found) refuseFixedChanges(args, found)
    const { changed, resource } = await converge(aws, targetGroups, found, {
      name,
      tags,
      purgeTags: args.purge_tags,
      creation: () => creation(aws, args),
      adjustments: async (group) => [...(await settings(aws, args, group)), ...(await targetChanges(aws, args, group))],
    })
    return { changed, ...(await targetGroupFields(elbOf(aws), resource, 'user tags')) }
  },
})

const differing = <T extends object>(found: T, wanted: Partial<T>) =>
  (Object.keys(wanted) as (keyof T & string)[])
    .map((key) => ({ key, was: textOf(found[key]), is: textOf(wanted[key]) }))
    .filter(({ was, is }) => is !== undefined && is !== was)
    .map(({ key, was = 'none', is }) => `${key}: ${was} -> ${is}`)

const textOf = (value: unknown) => (value instanceof Object ? Object.values(value).join() : value?.toString())

function refuseFixedChanges(args: Args, found: TargetGroup): void {
  const differences = differing(found, fixedSettingsOf(args))
  if (differences.length === 0) return
  const message = `the target group ${args.name} cannot be changed so: ${differences.join(', ')}`
  throw new ParameterError('name', message, 'Give it another name, which makes a new one.')
}

function creation(aws: Aws, args: Args) {
  const basics = { ...fixedSettingsOf(args), ...healthCheckOf(args), TargetType: args.target_type ?? 'instance' }
  return {
    details: args.port ? [`${args.protocol} ${args.port}`] : [],
    conflicts: ['DuplicateTargetGroupName'],
    find: () => targetGroupNamed(aws, args.name),
    async send(tags: Tag[]): Promise<TargetGroup | undefined> {
      const input = { ...basics, Name: args.name, Tags: tags.length > 0 ? tags : undefined }
      return (await elbOf(aws).call('CreateTargetGroup', input)).TargetGroups?.[0]
    },
    planned: (TargetGroupArn: string, Tags: Tag[]): TargetGroup => ({
      ...{ ...basics, TargetGroupArn, Tags },
      ...{ TargetGroupName: args.name, LoadBalancerArns: [] },
    }),
  }
}

async function settings(aws: Aws, args: Args, group: TargetGroup): Promise<Adjustment[]> {
  const elb = elbOf(aws)
  const { TargetGroupArn } = group
  const check = healthCheckOf(args)
  const what = differing(group, check).join(', ')
  return [
    ...(what ? [{ what, apply: () => elb.call('ModifyTargetGroup', { TargetGroupArn, ...check }) }] : []),
    ...(await attributeChanges(
      isPlaceholder(TargetGroupArn) ? {} : attributesOf(args),
      () => attributesOfGroup(elb, group),
      (Attributes) => elb.call('ModifyTargetGroupAttributes', { TargetGroupArn, Attributes }),
    )),
  ]
}

async function targetChanges(aws: Aws, args: Args, group: TargetGroup): Promise<Adjustment[]> {
  const { targets: wanted = [], wait, wait_timeout: seconds } = args
  if (!args.modify_targets || (aws.stack && !args.targets)) return []
  const elb = elbOf(aws)
  const found = (await targetsIn(elb, group)).flatMap((each) => (isDraining(each) ? [] : (each.Target ?? [])))
  const lacking = (some: readonly TargetDescription[], others: readonly TargetDescription[]) =>
    some.filter((target) => !others.some((other) => isSameTarget(group, target, other)))
  const missing = lacking(wanted, found)
  const stale = lacking(found, wanted).filter(({ Id = '' }) => !aws.stack?.roll.isHidden(Id))
  const change = (
    verb: string,
    targets: TargetDescription[],
    send: typeof deregister,
    state: 'healthy' | 'unused',
  ) => ({
    what: `${verb} ${targets.map((target) => targetName(aws, target)).join(', ')}`,
    async apply() {
      await send(elb, group, targets)
      if (wait) await allSettled(targets.map((target) => untilTargetIs(aws, group, target, state, seconds)))
    },
  })
  return [
    ...(missing.length > 0 ? [change('register', missing, register, 'healthy')] : []),
    ...(stale.length > 0 ? [{ ...change('deregister', stale, deregister, 'unused'), purges: true }] : []),
  ]
}

export const targetGroupFields = async (elb: Elb, group: TargetGroup, tags: 'user tags' | 'all tags') => ({
  ...resourceFields(group, tags),
  ...attributeFields(await attributesOfGroup(elb, group)),
})
