import type { TargetDescription, TargetHealth } from '@aws-sdk/client-elastic-load-balancing-v2'
import { ApiError } from '../api/api-error.ts'
import type { Region } from '../ec2/region.ts'
import type { Handlers } from './handlers.ts'
import { balancersUsing, groupAt } from './lookups.ts'
import type { Target, TargetGroup } from './records.ts'

export const instanceOf = ({ instances }: Region, { TargetType, VpcId }: TargetGroup, id: string | undefined) =>
  TargetType === 'instance'
    ? instances.peek(id)
    : instances
        .all()
        .findLast(({ interfaces }) => interfaces.some((each) => each.VpcId === VpcId && each.PrivateIpAddress === id))

const find = ({ targets, Port: usual }: TargetGroup, { Id, Port = usual }: TargetDescription) =>
  targets.find((each) => each.Id === Id && each.Port === Port)

/** With no machine to ask, a running instance is healthy, unless a fault says otherwise. */
export function healthOf(region: Region, group: TargetGroup, target: Target | undefined): TargetHealth {
  const { clock, faults, checksHealth } = region.world
  if (!target) return { State: 'unused', Reason: 'Target.NotRegistered', Description: 'It is not registered' }
  if (target.isDraining)
    return { State: 'draining', Reason: 'Target.DeregistrationInProgress', Description: 'It is being deregistered' }
  const instance = instanceOf(region, group, target.Id)
  const zones = balancersUsing(region, group).flatMap(({ AvailabilityZones = [] }) => AvailabilityZones)
  if (!zones.some(({ ZoneName }) => ZoneName === (instance?.Placement.AvailabilityZone ?? ZoneName))) {
    return { State: 'unused', Reason: 'Target.NotInUse', Description: 'No load balancer in its zone uses the group' }
  }
  if (instance && instance.state !== 'running')
    return { State: 'unused', Reason: 'Target.InvalidState', Description: `It is ${instance.state}` }
  if (clock.now() - target.registeredAt < (faults.healthDelay ?? 0) || (checksHealth && !target.checked)) {
    return { State: 'initial', Reason: 'Elb.InitialHealthChecking', Description: 'Its first checks are under way' }
  }
  return faults.unhealthy?.includes(instance?.InstanceType ?? '')
    ? { State: 'unhealthy', Reason: 'Target.FailedHealthChecks', Description: 'Health checks failed' }
    : (target.checked ?? { State: 'healthy' })
}

export const targetActions = {
  RegisterTargets(region, { TargetGroupArn, Targets = [] }) {
    const group = groupAt(region, TargetGroupArn)
    for (const { Id } of group.TargetType === 'instance' ? Targets : []) {
      const instance = region.instances.visible().find(({ id }) => id === Id)
      if (instance?.state !== 'running')
        throw new ApiError('InvalidTarget', `The target '${Id}' is not in a running state`)
      if (instance.interfaces[0]?.VpcId !== group.VpcId)
        throw new ApiError('InvalidTarget', `The target '${Id}' is not in the group's VPC`)
    }
    for (const { Id = '', Port = group.Port } of Targets) {
      const present = find(group, { Id, Port })
      if (present && !present.isDraining) continue
      const target = { Id, Port, registeredAt: region.world.clock.now(), isDraining: false, underWay: 0 }
      group.targets = [...group.targets.filter((each) => each !== present), target]
    }
  },

  DeregisterTargets(region, { TargetGroupArn, Targets = [] }) {
    const group = groupAt(region, TargetGroupArn)
    const { clock, faults } = region.world
    for (const target of Targets.flatMap((each) => find(group, each) ?? [])) {
      target.isDraining = true
      // AWS sits out the whole delay. The sandbox waits only for the requests that are under way.
      const deadline = clock.now() + Number(group.attributes.get('deregistration_delay.timeout_seconds'))
      const leave = () => {
        if (target.underWay > 0 && clock.now() < deadline) clock.after(0.05, leave)
        else group.targets = group.targets.filter((each) => each !== target)
      }
      clock.after(faults.drainDelay ?? 0, leave)
    }
  },

  DescribeTargetHealth(region, { TargetGroupArn, Targets }) {
    const group = groupAt(region, TargetGroupArn)
    const isThere = ({ Id }: Target) =>
      group.TargetType !== 'instance' || (region.instances.peek(Id)?.state ?? 'terminated') !== 'terminated'
    group.targets = group.targets.filter(isThere)
    const TargetHealthDescriptions = (Targets ?? group.targets).map(({ Id, Port = group.Port }) => ({
      Target: { Id, Port },
      HealthCheckPort: group.HealthCheckPort === 'traffic-port' ? `${Port}` : group.HealthCheckPort,
      TargetHealth: healthOf(region, group, find(group, { Id, Port })),
    }))
    return { TargetHealthDescriptions }
  },
} satisfies Handlers
