// Stopping and starting a stack's instances.

import type { Instance } from '@aws-sdk/client-ec2'
import { exactly } from '../aws/ec2/filters.ts'
import {
  endedEarly,
  inState,
  instanceName,
  instances,
  protectionsOf,
  startInstances,
  stateOf,
  stopInstances,
} from '../aws/ec2/instance.ts'
import { pollerOf } from '../aws/ec2/poller.ts'
import type { Ec2 } from '../aws/ec2/service.ts'
import { spotRequests } from '../aws/ec2/spot-request.ts'
import { unlessDenied } from '../aws/runtime/errors.ts'
import { allSettled } from '../core/all-settled.ts'
import { MusterError } from '../core/errors.ts'
import { firstFew, groupBy } from '../core/lists.ts'
import type { StackHost } from './fleet/hosts.ts'

const PATIENCE_MS = 20 * 60_000

async function whyNotStopped({ ec2, instance }: StackHost): Promise<string | undefined> {
  const { RootDeviceType, InstanceLifecycle, SpotInstanceRequestId = '' } = instance
  if (RootDeviceType === 'instance-store') return 'its root is on instance store'
  if (InstanceLifecycle === 'spot') {
    const filters = exactly({ 'spot-instance-request-id': SpotInstanceRequestId })
    const [request] = (await spotRequests.list(ec2, filters).catch(unlessDenied)) ?? []
    if (request?.Type !== 'persistent') return 'it is a one-time spot instance'
  }
  return (await protectionsOf(ec2, instance)).includes('stop') ? "it has EC2's stop protection" : undefined
}

/** EC2 would refuse the whole call for one of these. */
export async function requireStoppable(hosts: readonly StackHost[]): Promise<void> {
  const reasons = await Promise.all(hosts.map(whyNotStopped))
  const fixed = hosts.filter((_, index) => reasons[index])
  if (fixed.length === 0) return
  const which = hosts.flatMap(({ name }, index) => (reasons[index] ? `${name}, since ${reasons[index]}` : []))
  const spared = fixed.map(({ name }) => `!${name}`).join(',')
  const others = fixed.length < hosts.length && fixed.length <= 8 ? ` To stop the others, add --limit '${spared}'.` : ''
  throw new MusterError(`cannot stop ${firstFew(which, 3)}`, { hint: `Nothing was stopped.${others}` })
}

async function until(ec2: Ec2, some: readonly Instance[], state: 'running' | 'stopped'): Promise<void> {
  if (some.length === 0) return
  await pollerOf(ec2).watch({
    ids: some.map(instances.idOf),
    signal: ec2.signal,
    decide(seen, waitedMs) {
      const now = some.map((each) => seen.instances.get(instances.idOf(each)) ?? each)
      // For a moment after a start, a listing may still say that it is stopped.
      const fellBack = state === 'running' && waitedMs > 2 * ec2.lagMs ? (['stopped'] as const) : []
      const [ended] = inState(now, 'shutting-down', 'terminated', ...fellBack)
      if (ended) throw endedEarly(ended)
      const late = now.filter((each) => stateOf(each) !== state)
      if (late.length === 0) return true
      if (waitedMs < PATIENCE_MS) return undefined
      throw new MusterError(`timed out waiting for ${firstFew(late.map(instanceName), 3)} to be ${state}`)
    },
  })
}

async function inEachRegion(hosts: readonly StackHost[], work: (ec2: Ec2, all: Instance[]) => Promise<unknown>) {
  const regions = [...groupBy(hosts, ({ ec2 }) => ec2)]
  await allSettled(
    regions.map(([ec2, some]) =>
      work(
        ec2,
        some.map(({ instance }) => instance),
      ),
    ),
  )
}

// EC2 refuses to stop an instance that is still starting, and to start one that is still stopping.

export const stopHosts = (hosts: readonly StackHost[]) =>
  inEachRegion(hosts, async (ec2, all) => {
    await until(ec2, inState(all, 'pending'), 'running')
    await stopInstances(ec2, inState(all, 'pending', 'running'))
    await until(ec2, all, 'stopped')
  })

export const startHosts = (hosts: readonly StackHost[]) =>
  inEachRegion(hosts, async (ec2, all) => {
    await until(ec2, inState(all, 'stopping'), 'stopped')
    await startInstances(ec2, inState(all, 'stopping', 'stopped'))
    await until(ec2, all, 'running')
  })
