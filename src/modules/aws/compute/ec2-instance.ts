import type { Filter } from '@aws-sdk/client-ec2'
import { exactly } from '../../../aws/filters.ts'
import { instances } from '../../../aws/kinds/instance.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { TaskContext } from '../../module.ts'
import { atMostOne, ParameterError } from '../../read-arguments.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { resourceFields } from '../results.ts'
import { type Blueprint, canLaunch, subnetIdOf } from './blueprint.ts'
import { type Args, blueprintOf, params } from './ec2-instance-params.ts'
import { converge, existing, type Fleet, keepCount, launchAnew, launchInSlots } from './fleet.ts'
import { requireSubnet } from './lookups.ts'
import { destroy } from './power.ts'
import { ownFirst, select } from './select.ts'
import { refuseEmptySelector, refuseEndlessLaunch, refuseIgnoredTags } from './selector.ts'
import { claimSlots } from './slots.ts'

const SAY_WHICH =
  'Give instance_ids, name or filters, and check that no variable in them is empty. `tags` does not select.'

const ends = ({ state }: Args) => state === 'absent' || state === 'terminated'
const launches = (args: Args, blueprint: Blueprint) => canLaunch(blueprint) && !ends(args) && !args.instance_ids?.length

export const ec2Instance = awsModule({
  name: 'ec2_instance',
  summary: 'Launch, start, stop, change or terminate instances.',
  notes: [
    'Under `up`, a task that gives an image converges on its slots, with or without `count`; `filters` then matter only to `exact_count`.',
    'With `wait`, a launch waits until the instance runs and has its public address, whatever the `state`.',
    'A launch with neither a Name nor `filters` reuses only instances that carry all of its `tags`.',
    '`instances` always shows the state after the task. There is no `spec` in the result.',
  ],
  params,

  overlap(args, task) {
    const blueprint = blueprintOf(args)
    if (args.filters?.length && !(task.cloud.ownership && args.exact_count === undefined && launches(args, blueprint)))
      return undefined
    const apart =
      launches(args, blueprint) && args.exact_count === undefined && (task.cloud.ownership || args.count !== undefined)
    if (apart) return crypto.randomUUID()
    return args.instance_ids?.length === 1
      ? args.instance_ids[0]
      : args.instance_ids?.length
        ? undefined
        : blueprint.tags?.get('Name')
  },

  prepare,

  async run(aws, args, { blueprint, slots }) {
    const waiting = { wait: args.wait, seconds: args.wait_timeout }
    const found = async () => {
      const matching = await select(aws, await selectorOf(aws, args, blueprint))
      return args.instance_ids?.length ? matching : ownFirst(aws, matching)
    }
    if (args.state === 'absent' || args.state === 'terminated') {
      const victims = await found()
      if (victims.length === 0) return { changed: false, msg: 'No matching instances found' }
      if (!args.instance_ids?.length) refuseIgnoredTags(victims, blueprint.tags)
      const ended = await destroy(aws, victims, waiting)
      const ids = ended.map(instances.idOf)
      return {
        changed: true,
        msg: 'Instances terminated',
        terminate_success: ids,
        terminate_failed: [],
        instances: ended.map((each) => resourceFields(each)),
      }
    }

    const wish = { blueprint, goal: { state: args.state, ...waiting } }
    if (args.exact_count !== undefined)
      return resultOf(args, await keepCount(aws, wish, await selectorOf(aws, args, blueprint), args.exact_count))
    if (slots && aws.stack)
      return resultOf(args, await converge(aws, wish, await launchInSlots(aws, aws.stack, wish, slots)))
    const reused = args.count !== undefined && launches(args, blueprint) ? [] : await found()
    if (reused.length === 0 && !launches(args, blueprint)) {
      throw new MusterError('no instance matches this task, and it gives no image to launch one from', {
        hint: 'Give image_id, or check instance_ids, name and filters.',
      })
    }
    return resultOf(
      args,
      await converge(aws, wish, reused.length > 0 ? existing(reused) : await launchAnew(aws, wish, args.count ?? 1)),
    )
  },
})

function prepare(args: Args, task: TaskContext) {
  atMostOne(args, 'count', 'exact_count')
  if (args.instance_ids?.length) atMostOne(args, 'instance_ids', 'exact_count')
  const blueprint = blueprintOf(args)
  const { InstanceType, LaunchTemplate } = blueprint.request
  const launching = launches(args, blueprint)
  if (launching && !InstanceType && !LaunchTemplate)
    throw new ParameterError('image_id', 'a launch needs an instance_type')
  if (!launching || args.exact_count !== undefined)
    refuseEmptySelector(namedSelector(args, blueprint, launching), SAY_WHICH)
  if (args.exact_count) refuseEndlessLaunch(namedSelector(args, blueprint, launching), blueprint.tags, 'filters')
  const converges = launching && task.cloud.ownership && args.exact_count === undefined
  return { blueprint, slots: converges ? claimSlots(task, blueprint, args.count) : undefined }
}

/** The part of the selector that the task itself spells out. */
function namedSelector({ instance_ids, filters = [] }: Args, { tags }: Blueprint, launching: boolean): Filter[] {
  if (instance_ids?.length) return [...exactly({ 'instance-id': instance_ids }), ...filters]
  if (filters.length > 0) return filters
  const identifying = [...(tags ?? [])].filter(([key]) => (tags?.has('Name') ? key === 'Name' : launching))
  return exactly(Object.fromEntries(identifying.map(([key, value]) => [`tag:${key}`, value])))
}

/** As in Ansible, a Name is looked for only in the task's subnet and on its image. A stack needs no such bounds. */
async function selectorOf(aws: Aws, args: Args, blueprint: Blueprint): Promise<Filter[]> {
  const named = namedSelector(args, blueprint, launches(args, blueprint))
  if (args.instance_ids?.length || args.filters?.length) return named
  const { request } = blueprint
  const zone = request.Placement?.AvailabilityZone
  if (aws.stack) return [...named, ...exactly({ 'subnet-id': subnetIdOf(request), 'availability-zone': zone })]
  const attached = request.NetworkInterfaces?.flatMap(({ NetworkInterfaceId }) => NetworkInterfaceId ?? [])
  if (attached?.length) return [...named, ...exactly({ 'network-interface.network-interface-id': attached })]
  const subnet =
    subnetIdOf(request) ?? (request.LaunchTemplate ? undefined : (await requireSubnet(aws, undefined, zone)).SubnetId)
  return [
    ...named,
    ...exactly({ 'subnet-id': subnet, 'image-id': request.ImageId?.startsWith('ami-') ? request.ImageId : undefined }),
  ]
}

function resultOf({ state, exact_count }: Args, fleet: Fleet): Fields {
  const { launched, terminated, switched, changes, changed } = fleet
  const ids = fleet.instances.map(instances.idOf)
  const common = { changed, instance_ids: ids, instances: fleet.instances.map((each) => resourceFields(each)) }
  if (terminated.length > 0)
    return { ...common, terminated_ids: terminated.map(instances.idOf), msg: 'Successfully terminated instances.' }
  if (launched.length > 0)
    return { ...common, changed_ids: launched.length < ids.length ? launched.map(instances.idOf) : undefined }
  if (exact_count !== undefined) return { ...common, msg: `${exact_count} instances already present, nothing to do.` }
  const outcome = (verb: string) => ({ [`${verb}_success`]: switched, [`${verb}_failed`]: [] })
  if (state === 'present') return { ...common, changes }
  if (state === 'stopped') return { ...common, changes, msg: 'Instances stopped', ...outcome('stop') }
  if (state === 'running' || state === 'started')
    return { ...common, changes, msg: 'Instances started', ...outcome('start'), ...outcome('reboot') }
  return { ...common, changes, msg: `Instances ${state}`, ...outcome('reboot') }
}
