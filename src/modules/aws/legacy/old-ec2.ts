import { randomUUID } from 'node:crypto'
import type { Filter, Instance } from '@aws-sdk/client-ec2'
import { exactly, withTags } from '../../../aws/ec2/filters.ts'
import { instances } from '../../../aws/ec2/instance.ts'
import { unlessEmpty } from '../../../core/lists.ts'
import { toText } from '../../../python/text.ts'
import type { TaskContext } from '../../sdk/module.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import type { Blueprint } from '../ec2/instances/blueprint.ts'
import { doubtNullCount } from '../ec2/instances/counts.ts'
import { converge, type DesiredFleet, existing, keepCount, launchInSlots } from '../ec2/instances/fleet.ts'
import { launchAnew } from '../ec2/instances/launch/launch-anew.ts'
import { LAUNCHED_KINDS } from '../ec2/instances/launch/run-instances.ts'
import { destroy } from '../ec2/instances/power.ts'
import { ownFirst, select } from '../ec2/instances/select.ts'
import { refuseEmptySelector, warnOfEndlessLaunch } from '../ec2/instances/selector.ts'
import { claimSlots } from '../ec2/instances/slots.ts'
import { type Args, blueprintOf, params } from './old-ec2-params.ts'
import { oldInstanceFields } from './old-results.ts'

export const oldEc2 = awsModule({
  name: 'ec2',
  summary: 'The module that amazon.aws 4 removed: launch, start, stop or terminate instances.',
  manages: LAUNCHED_KINDS,
  launchesInstances: true,
  notes: [
    'Under `up`, a launch converges on its slots, and `instances` and `tagged_instances` both hold all of them on every run.',
    '`exact_count` counts stopped instances too, and removes the oldest first.',
    '`state: absent` also terminates instances that are pending or stopping.',
  ],
  params,

  overlap(args, task) {
    if (args.state !== 'present') return args.instance_ids?.length === 1 ? args.instance_ids[0] : undefined
    if (args.exact_count === undefined) return (!task.cloud.ownership && args.id) || randomUUID()
    const selector = countSelector(args)
    // Items that count by a bare key, or by different tags, may be counting the same instances.
    return args.count_tag?.length === 1 && args.count_tag[0]?.Name !== 'tag-key' ? JSON.stringify(selector) : undefined
  },

  prepare,

  async run(aws, args, { blueprint, slots }) {
    const waiting = { wait: args.wait, seconds: args.spot_price ? args.spot_wait_timeout : args.wait_timeout }
    const result = (changed: boolean, touched: Instance[], tagged: Instance[] = []) => ({
      changed,
      instance_ids: touched.length === 0 && args.exact_count !== undefined ? null : touched.map(instances.idOf),
      instances: touched.map((each) => oldInstanceFields(each, aws.ec2.region)),
      tagged_instances: tagged.map((each) => oldInstanceFields(each, aws.ec2.region)),
    })

    if (args.state === 'absent') {
      const ended = await destroy(aws, await select(aws, exactly({ 'instance-id': args.instance_ids })), waiting)
      return result(ended.length > 0, byId(ended))
    }
    if (args.state !== 'present') {
      const found = await select(aws, stateSelector(args))
      const { DisableApiTermination } = blueprint.request
      const desired: DesiredFleet = {
        blueprint: { ...blueprint, tags: undefined, request: { DisableApiTermination } },
        goal: { state: args.state === 'restarted' ? 'rebooted' : args.state, ...waiting },
      }
      const fleet = await converge(aws, desired, existing(args.instance_ids?.length ? found : ownFirst(aws, found)))
      return result(fleet.changed, byId(fleet.instances))
    }

    const desired: DesiredFleet = { blueprint, goal: { state: 'present', ...waiting }, onlyAtLaunch: !aws.stack }
    const fleet =
      args.exact_count === undefined
        ? await converge(aws, desired, await launch(aws, args, desired, slots))
        : await keepCount(aws, desired, { filters: countSelector(args) }, args.exact_count)
    // In slot order, so that "the first instance" stays the same one as a stack grows.
    if (aws.stack) return result(fleet.changed, fleet.instances, fleet.instances)
    if (args.exact_count === undefined) return result(fleet.changed, byId(fleet.instances))
    return result(fleet.changed, byId([...fleet.launched, ...fleet.terminated]), byId(fleet.instances))
  },
})

const byId = (some: Instance[]) => some.toSorted((a, b) => instances.idOf(a).localeCompare(instances.idOf(b)))

const countSelector = ({ count_tag = [], vpc_subnet_id, zone }: Args): Filter[] => [
  ...count_tag,
  ...exactly({ 'subnet-id': vpc_subnet_id || undefined, 'availability-zone': zone || undefined }),
]

const stateSelector = ({ instance_ids, instance_tags }: Args): Filter[] => [
  ...exactly({ 'instance-id': unlessEmpty(instance_ids) }),
  ...withTags(instance_tags),
]

function prepare(args: Args, task: TaskContext): { blueprint: Blueprint; slots?: string[] } {
  atMostOne(args, 'exact_count', 'count')
  atMostOne(args, 'exact_count', 'instance_ids')
  doubtNullCount(task, args, 'ec2')
  for (const key of args.volumes?.flatMap(({ others }) => [...others.keys()]) ?? []) {
    task.warn(`a volume has the key "${toText(key)}", which the ec2 module does not read`)
  }
  if (args.count_tag && args.exact_count === undefined) task.warn('count_tag counts nothing without exact_count')
  if (args.state === 'present' && args.instance_ids?.length) {
    throw new ParameterError('instance_ids', 'instance_ids needs a state other than present, which launches')
  }
  const blueprint = blueprintOf(args)
  if (args.state === 'absent') {
    refuseEmptySelector(exactly({ 'instance-id': unlessEmpty(args.instance_ids) }), 'Give instance_ids.')
  } else if (args.state !== 'present') {
    refuseEmptySelector(stateSelector(args), 'Give instance_ids or instance_tags.')
  } else if (!args.image && args.exact_count !== 0) {
    throw new ParameterError('image', 'missing required arguments: image')
  } else if (args.exact_count !== undefined) {
    refuseEmptySelector(
      args.count_tag ?? [],
      'exact_count needs a count_tag, such as {Name: web}, with no empty variable in it.',
    )
    if (args.exact_count > 0) warnOfEndlessLaunch(task, args.count_tag ?? [], args.instance_tags, 'count_tag')
  } else if (task.cloud.ownership) {
    return { blueprint, slots: claimSlots(task, blueprint, args.count ?? 1) }
  }
  if (args.state !== 'present' && args.exact_count !== undefined) {
    throw new ParameterError('exact_count', 'parameters are mutually exclusive: exact_count|state')
  }
  return { blueprint }
}

async function launch(aws: Aws, { id, count = 1 }: Args, desired: DesiredFleet, slots: string[] | undefined) {
  if (aws.stack && slots) return launchInSlots(aws, aws.stack, desired, slots)
  const earlier = id ? await select(aws, exactly({ 'client-token': id })) : []
  return [...existing(earlier), ...(await launchAnew(aws, desired.blueprint, { count: count - earlier.length }))]
}
