import { randomUUID } from 'node:crypto'
import type { Filter } from '@aws-sdk/client-ec2'
import { exactly, withTags } from '../../../../aws/ec2/filters.ts'
import { instances } from '../../../../aws/ec2/instance.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Fields } from '../../../../core/value.ts'
import type { TaskContext } from '../../../sdk/module.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { resourceFields } from '../../results.ts'
import { type Blueprint, canLaunch, isUnplaced, subnetIdsOf } from './blueprint.ts'
import { doubtNullCount } from './counts.ts'
import { type Args, blueprintOf, params } from './ec2-instance-params.ts'
import { converge, type DesiredFleet, existing, type Fleet, keepCount, launchInSlots } from './fleet.ts'
import { launchAnew } from './launch/launch-anew.ts'
import { LAUNCHED_KINDS } from './launch/run-instances.ts'
import { refuseContradictions } from './leeway-checks.ts'
import { defaultSubnets, requireSubnet } from './lookups.ts'
import { destroy, type Goal } from './power.ts'
import { ownFirst, type Selector, selectBy } from './select.ts'
import {
  carryingTags,
  namesOnlyAKey,
  refuseEmptySelector,
  refuseIgnoredTags,
  sparedByKey,
  warnOfEndlessLaunch,
} from './selector.ts'
import { claimSlots } from './slots.ts'

const SAY_WHICH =
  'Give instance_ids, name or filters, and check that no variable in them is empty. `tags` does not select.'

const ends = ({ state }: Args) => state === 'absent' || state === 'terminated'
const launches = (args: Args, blueprint: Blueprint) => canLaunch(blueprint) && !ends(args) && !args.instance_ids?.length

export const ec2Instance = awsModule({
  name: 'ec2_instance',
  summary: 'Launch, start, stop, change or terminate instances.',
  manages: LAUNCHED_KINDS,
  launchesInstances: true,
  notes: [
    'Under `up`, a task that gives an image converges on its slots, with or without `count`; `filters` then matter only to `exact_count`.',
    'With `wait`, a launch waits until the instance runs and has its public address, whatever the `state`.',
    'A launch with neither a Name nor `filters` reuses only instances that carry all of its `tags`.',
    'A launch that names no zone or subnet tries the other zones of the default VPC if the first has no room.',
    'Where `exact_count` terminates some, `instance_ids` holds those too, except under `up`.',
    '`instances` always shows the state after the task. There is no `spec` in the result.',
  ],
  params,

  overlap(args, task) {
    const blueprint = blueprintOf(args)
    if (!selects(args, blueprint, task)) return randomUUID()
    if (args.filters?.length || (args.instance_ids?.length ?? 0) > 1) return undefined
    return args.instance_ids?.[0] ?? blueprint.tags?.get('Name')
  },

  prepare,

  async run(aws, args, { blueprint, slots }) {
    const waiting = { wait: args.wait, seconds: args.wait_timeout }
    if (args.state === 'absent' || args.state === 'terminated') return terminateMatching(aws, args, blueprint, waiting)
    const desired = { blueprint, goal: { state: args.state, ...waiting } }
    const fleet =
      args.exact_count === undefined
        ? await converge(aws, desired, await membersOf(aws, args, desired, slots))
        : await keepCount(aws, desired, await selectorOf(aws, args, blueprint), args.exact_count)
    return resultOf(aws, args, fleet)
  },
})

/** Whether the task looks for instances that exist, and does not just launch or fill slots. */
function selects(args: Args, blueprint: Blueprint, task: TaskContext): boolean {
  if (!launches(args, blueprint) || args.exact_count !== undefined) return true
  if (task.cloud.ownership || args.count !== undefined) return false
  return Boolean(args.filters?.length || blueprint.tags?.size || blueprint.request.ImageId?.startsWith('ami-'))
}

async function matching(aws: Aws, args: Args, blueprint: Blueprint) {
  const found = await selectBy(aws, await selectorOf(aws, args, blueprint))
  return args.instance_ids?.length ? found : ownFirst(aws, found)
}

async function membersOf(aws: Aws, args: Args, desired: DesiredFleet, slots: string[] | undefined) {
  if (slots && aws.stack) return launchInSlots(aws, aws.stack, desired, slots, args.series)
  const { blueprint } = desired
  const looks = selects(args, blueprint, aws.task)
  const found = looks ? await matching(aws, args, blueprint) : []
  if (found.length > 0) return existing(found)
  if (launches(args, blueprint)) {
    const isFoundByName = looks && (await selectorOf(aws, args, blueprint)).usualSubnet !== undefined
    return launchAnew(aws, blueprint, { count: args.count ?? 1, isFoundByName })
  }
  throw new MusterError('no instance matches this task, and it gives no image to launch one from', {
    hint: 'Give image_id, or check instance_ids, name and filters.',
  })
}

async function terminateMatching(
  aws: Aws,
  args: Args,
  blueprint: Blueprint,
  waiting: Omit<Goal, 'state'>,
): Promise<Fields> {
  const found = await matching(aws, args, blueprint)
  const victims = namesOnlyAKey(namedSelector(args, blueprint, false)) ? carryingTags(found, blueprint.tags) : found
  if (victims.length < found.length) {
    const { message, hint } = sparedByKey(found.length - victims.length)
    // A teardown that can never remove anything must not pass for a success.
    if (!blueprint.tags?.size) throw new ParameterError('filters', message, hint)
    aws.task.warn(message, hint)
  }
  if (!args.instance_ids?.length) refuseIgnoredTags(victims, blueprint.tags)
  const ended = await destroy(aws, victims, waiting)
  if (ended.length === 0) return { changed: false, msg: 'No matching instances found' }
  return {
    changed: true,
    msg: 'Instances terminated',
    terminate_success: ended.map(instances.idOf),
    terminate_failed: [],
    instances: ended.map((each) => resourceFields(each)),
  }
}

function prepare(args: Args, task: TaskContext) {
  atMostOne(args, 'count', 'exact_count')
  if (args.instance_ids?.length) atMostOne(args, 'instance_ids', 'exact_count')
  doubtNullCount(task, args, 'ec2_instance')
  const blueprint = blueprintOf(args)
  const { InstanceType, LaunchTemplate } = blueprint.request
  const launching = launches(args, blueprint)
  if (launching && !InstanceType && !LaunchTemplate) {
    throw new ParameterError('image_id', 'a launch needs an instance_type')
  }
  refuseContradictions(args, blueprint.request, { launching, inStack: task.cloud.ownership !== undefined })
  const goesByImage = launching && args.exact_count === undefined && !args.filters?.length
  if (selects(args, blueprint, task) && !goesByImage) {
    refuseEmptySelector(namedSelector(args, blueprint, launching), SAY_WHICH)
  }
  if (args.exact_count) warnOfEndlessLaunch(task, namedSelector(args, blueprint, launching), blueprint.tags, 'filters')
  const converges = launching && task.cloud.ownership && args.exact_count === undefined
  return { blueprint, slots: converges ? claimSlots(task, blueprint, args.count) : undefined }
}

/** The part of the selector that the task itself spells out. */
function namedSelector({ instance_ids, filters = [] }: Args, { tags }: Blueprint, launching: boolean): Filter[] {
  if (instance_ids?.length) return [...exactly({ 'instance-id': instance_ids }), ...filters]
  if (filters.length > 0) return filters
  const identifying = [...(tags ?? [])].filter(([key]) => (tags?.has('Name') ? key === 'Name' : launching))
  return withTags(identifying)
}

/** As in Ansible, a Name is looked for only in the task's subnet and on its image. A stack needs no such bounds. */
async function selectorOf(aws: Aws, args: Args, blueprint: Blueprint): Promise<Selector> {
  const named = namedSelector(args, blueprint, launches(args, blueprint))
  if (args.instance_ids?.length || args.filters?.length) return { filters: named }
  const { request } = blueprint
  const narrowed = (more: Parameters<typeof exactly>[0]) => ({ filters: [...named, ...exactly(more)] })
  const [subnet, zone] = [subnetIdsOf(blueprint), request.Placement?.AvailabilityZone]
  if (aws.stack) return narrowed({ 'subnet-id': subnet, 'availability-zone': zone })
  const attached = request.NetworkInterfaces?.flatMap(({ NetworkInterfaceId }) => NetworkInterfaceId ?? [])
  if (attached?.length) return narrowed({ 'network-interface.network-interface-id': attached })
  const image = { 'image-id': request.ImageId?.startsWith('ami-') ? request.ImageId : undefined }
  if (subnet || request.LaunchTemplate) return narrowed({ 'subnet-id': subnet, ...image })
  const usualSubnet = (await requireSubnet(aws, undefined, zone)).SubnetId
  if (!isUnplaced(request)) return narrowed({ 'subnet-id': usualSubnet, ...image })
  const anyDefault = (await defaultSubnets(aws)).flatMap(({ SubnetId }) => SubnetId ?? [])
  return { ...narrowed({ 'subnet-id': anyDefault, ...image }), usualSubnet }
}

function resultOf({ stack }: Aws, { state, exact_count }: Args, fleet: Fleet): Fields {
  const { launched, terminated, switched, changes, changed } = fleet
  const ids = fleet.instances.map(instances.idOf)
  const common = { changed, instance_ids: ids, instances: fleet.instances.map((each) => resourceFields(each)) }
  if (terminated.length > 0) {
    const terminated_ids = terminated.map(instances.idOf)
    // Under `up`, the ids are those that the next run will give too.
    const instance_ids = stack ? ids : [...terminated_ids, ...ids]
    return { ...common, instance_ids, terminated_ids, msg: 'Successfully terminated instances.' }
  }
  if (launched.length > 0) {
    return { ...common, changed_ids: launched.length < ids.length ? launched.map(instances.idOf) : undefined }
  }
  if (exact_count !== undefined && (state === 'present' || !changed)) {
    return { ...common, msg: `${exact_count} instances already present, nothing to do.` }
  }
  const outcome = (verb: string) => ({ [`${verb}_success`]: switched, [`${verb}_failed`]: [] })
  if (state === 'present') return { ...common, changes }
  if (state === 'stopped') return { ...common, changes, msg: 'Instances stopped', ...outcome('stop') }
  if (state === 'running' || state === 'started') {
    return { ...common, changes, msg: 'Instances started', ...outcome('start'), ...outcome('reboot') }
  }
  return { ...common, changes, msg: `Instances ${state}`, ...outcome('reboot') }
}
