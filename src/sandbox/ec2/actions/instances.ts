import type { InstanceStateName } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { invalidValue } from '../errors.ts'
import { page } from '../listing.ts'
import type { Instance } from '../records.ts'
import type { Region } from '../region.ts'
import { grant } from './capacity.ts'
import type { Handlers } from './handlers.ts'
import { INSTANCE_FILTERS, instanceView, reservationsOf, stateOf } from './instance-view.ts'
import { isGone, reboot, start, stop, terminate } from './lifecycle.ts'

const STATUS_FILTERS = {
  'availability-zone': 'AvailabilityZone',
  'instance-state-code': 'InstanceState.Code',
  'instance-state-name': 'InstanceState.Name',
  'instance-status.status': 'InstanceStatus.Status',
  'instance-status.reachability': 'InstanceStatus.Details.Status',
  'system-status.status': 'SystemStatus.Status',
  'system-status.reachability': 'SystemStatus.Details.Status',
}

function checkBatch(ids: readonly string[] = [], most: number): void {
  if (ids.length > most) throw invalidValue(`A call takes at most ${most} instance ids, not ${ids.length}`)
}

/** The instances named, all of which must be in one of these states. */
function batchIn(
  region: Region,
  ids: string[] | undefined,
  verb: string,
  states: readonly InstanceStateName[],
): Instance[] {
  checkBatch(ids, 1000)
  const instances = region.instances.getAll(ids)
  const wrong = instances.find(({ state }) => !states.includes(state))
  if (wrong) {
    throw new ApiError(
      'IncorrectInstanceState',
      `The instance '${wrong.id}' is not in a state from which it can be ${verb}.`,
    )
  }
  return instances
}

function change(instances: readonly Instance[], act: (instance: Instance) => unknown) {
  return instances.map((instance) => {
    const PreviousState = stateOf(instance.state)
    act(instance)
    return { InstanceId: instance.id, PreviousState, CurrentState: stateOf(instance.state) }
  })
}

const notPermitted = ({ id }: Instance, verb: string, attribute: string) =>
  new ApiError(
    'OperationNotPermitted',
    `The instance '${id}' may not be ${verb}. Modify its '${attribute}' attribute and try again.`,
  )

/** Either protection keeps an instance from being terminated. */
const protectionOf = (instance: Instance) =>
  (['disableApiTermination', 'disableApiStop'] as const).find((attribute) => instance[attribute])

function statusOf({ state, machine }: Instance) {
  if (state !== 'running') return { Status: 'not-applicable' as const }
  const [Status, detail] =
    machine === 'none' ? (['initializing', 'initializing'] as const) : (['ok', 'passed'] as const)
  return { Status, Details: [{ Name: 'reachability' as const, Status: detail }] }
}

export const instanceActions = {
  DescribeInstances(region, request) {
    const ids = request.InstanceIds
    const views = region.instances.select(ids).map((instance) => instanceView(region, instance))
    const { items, NextToken } = page(region, request, { items: views, filters: INSTANCE_FILTERS, ids })
    return { Reservations: reservationsOf(items), NextToken }
  },

  GetConsoleOutput(region, { InstanceId }) {
    const { id, state } = region.instances.get(InstanceId)
    const lines = [
      `muster sandbox: ${id} is ${state}. Its machine has no kernel of its own, so only trouble is shown here.`,
      ...(region.world.machines?.troublesOf?.(id) ?? []),
    ]
    return {
      InstanceId: id,
      Timestamp: region.world.clock.date(),
      Output: Buffer.from(`${lines.join('\r\n')}\r\n`).toString('base64'),
    }
  },

  DescribeInstanceStatus(region, request) {
    const ids = request.InstanceIds
    checkBatch(ids, 100)
    const statuses = region.instances
      .select(ids)
      .filter(({ state }) => request.IncludeAllInstances || state === 'running')
      .map((instance) => ({
        id: instance.id,
        InstanceId: instance.id,
        AvailabilityZone: instance.Placement.AvailabilityZone,
        InstanceState: stateOf(instance.state),
        InstanceStatus: statusOf(instance),
        SystemStatus: statusOf(instance),
      }))
    const { items, NextToken } = page(region, request, { items: statuses, filters: STATUS_FILTERS, ids })
    return { InstanceStatuses: items, NextToken }
  },

  StartInstances(region, { InstanceIds }) {
    const instances = batchIn(region, InstanceIds, 'started', ['stopped', 'pending', 'running'])
    const stopped = instances.filter(({ state }) => state === 'stopped')
    for (const { InstanceType: type, Placement, InstanceLifecycle } of stopped) {
      const wanted = { type, zone: Placement.AvailabilityZone, spot: InstanceLifecycle === 'spot' }
      grant(region, wanted, stopped.length, stopped.length)
    }
    return { StartingInstances: change(instances, (each) => each.state === 'stopped' && start(region, each)) }
  },

  StopInstances(region, { InstanceIds }) {
    const instances = batchIn(region, InstanceIds, 'stopped', ['running', 'stopping', 'stopped'])
    for (const instance of instances) {
      if (instance.disableApiStop) throw notPermitted(instance, 'stopped', 'disableApiStop')
      if (region.spotRequests.peek(instance.SpotInstanceRequestId)?.Type === 'one-time') {
        throw new ApiError('UnsupportedOperation', `The one-time spot instance '${instance.id}' cannot be stopped`)
      }
    }
    return { StoppingInstances: change(instances, (each) => each.state === 'running' && stop(region, each)) }
  },

  RebootInstances(region, { InstanceIds }) {
    for (const instance of batchIn(region, InstanceIds, 'rebooted', ['running', 'terminated'])) reboot(region, instance)
  },

  /** A protected instance saves the others of its zone; the other zones go ahead, and the call still fails. */
  TerminateInstances(region, { InstanceIds }) {
    checkBatch(InstanceIds, 1000)
    const instances = region.instances.getAll(InstanceIds)
    const guarded = instances.filter((instance) => protectionOf(instance) && !isGone(instance))
    const savedZones = new Set(guarded.map(({ Placement }) => Placement.AvailabilityZone))
    const going = instances.filter(({ Placement }) => !savedZones.has(Placement.AvailabilityZone))
    const TerminatingInstances = change(going, (each) => isGone(each) || terminate(region, each))
    if (guarded[0]) throw notPermitted(guarded[0], 'terminated', protectionOf(guarded[0]) ?? '')
    return { TerminatingInstances }
  },
} satisfies Handlers
