// How an instance moves between states as time passes, and what its machine is told.
import type { InstanceStateName } from '@aws-sdk/client-ec2'
import type { Instance } from '../records.ts'
import type { Region } from '../region.ts'
import { refreshPublicAddress } from './addresses.ts'
import { publicAddressOf } from './interface-view.ts'
import { detachInterface, removeInterface } from './interfaces.ts'
import { attachmentOf, detachVolume, removeVolume } from './volumes.ts'

const LISTED_AFTER_TERMINATION_SECONDS = 3600

const BY_THE_USER = 'Client.UserInitiatedShutdown: User initiated shutdown'

export const isGone = ({ state }: Instance) => state === 'shutting-down' || state === 'terminated'

/** Enters a state, and gives the way to schedule what follows unless something else happens first. */
function enter({ world }: Region, instance: Instance, state: InstanceStateName, reason?: string) {
  const epoch = ++instance.epoch
  instance.state = state
  instance.StateReason = reason === undefined ? undefined : { Code: reason.split(':')[0], Message: reason }
  return (seconds: number, act: () => void) => world.clock.after(seconds, () => instance.epoch === epoch && act())
}

function powerOn({ world }: Region, instance: Instance, authorizedKey: string | undefined): void {
  const { id, loginUser, interfaces, userData } = instance
  const [primary] = interfaces
  if (!primary) return
  const { vpc } = primary.subnet
  instance.machine = 'on'
  world.machines?.boot({
    id,
    loginUser,
    authorizedKey,
    privateAddress: primary.PrivateIpAddress,
    vpc: { id: vpc.id, blocks: vpc.CidrBlockAssociationSet.flatMap(({ CidrBlock }) => CidrBlock ?? []) },
    volumeIds: instance.volumes.flatMap((each) =>
      attachmentOf(each, instance)?.Device === instance.RootDeviceName ? [] : each.id,
    ),
    publicAddress: publicAddressOf(primary),
    userData: userData && Buffer.from(userData, 'base64').toString(),
  })
}

function powerOff({ world }: Region, instance: Instance): void {
  if (instance.machine !== 'on') return
  instance.machine = 'off'
  world.machines?.stop(instance.id)
}

export function start(region: Region, instance: Instance): void {
  const { bootSeconds, faults, machines, clock } = region.world
  const end = instance.state === 'stopped' ? stop : terminate
  const after = enter(region, instance, 'pending')
  instance.LaunchTime = clock.date()
  if (faults.doomed?.includes(instance.InstanceType)) {
    after(bootSeconds / 2, () => end(region, instance, 'Client.VolumeLimitExceeded: Volume limit exceeded'))
    return
  }
  const addressAt = bootSeconds / 2 + (faults.lateAddress ?? 0)
  after(bootSeconds / 2, () => Object.assign(instance, { state: 'running' }))
  after(addressAt, () => instance.interfaces[0] && refreshPublicAddress(region, instance.interfaces[0]))

  const { id, authorizedKey } = instance
  const bootAt = Math.max(bootSeconds, addressAt)
  const keyDelay = instance.machine === 'none' ? (faults.latekey ?? 0) : 0
  if (keyDelay && authorizedKey && machines?.authorize) {
    after(bootAt, () => powerOn(region, instance, undefined))
    after(bootAt + keyDelay, () => machines.authorize?.(id, authorizedKey))
  } else {
    after(bootAt + keyDelay, () => powerOn(region, instance, authorizedKey))
  }
}

export function reboot(region: Region, instance: Instance): void {
  if (instance.machine !== 'on') return
  powerOff(region, instance)
  enter(
    region,
    instance,
    'running',
  )(region.world.bootSeconds / 2, () => powerOn(region, instance, instance.authorizedKey))
}

export function stop(region: Region, instance: Instance, reason = BY_THE_USER): void {
  const after = enter(region, instance, 'stopping', reason)
  powerOff(region, instance)
  after(region.world.bootSeconds / 4, () => {
    instance.state = 'stopped'
    for (const each of instance.interfaces) each.automaticAddress = undefined
  })
}

function releaseAttachments(region: Region, instance: Instance): void {
  for (const volume of instance.volumes) {
    if (attachmentOf(volume, instance)?.DeleteOnTermination) removeVolume(region, volume)
    detachVolume(region, volume, instance)
  }
  for (const each of instance.interfaces.splice(0)) {
    each.automaticAddress = undefined
    if (!each.Attachment?.DeleteOnTermination) detachInterface(each)
    else region.world.clock.after(region.world.faults.lingeringInterface ?? 0, () => removeInterface(region, each))
  }
}

/** A persistent request that was not cancelled first replaces its instance. */
function settleSpotRequest(region: Region, instance: Instance): void {
  const request = region.spotRequests.peek(instance.SpotInstanceRequestId)
  if (request?.State !== 'active') return
  if (request.Type === 'persistent') request.relaunch()
  else Object.assign(request, { State: 'closed', Status: { Code: 'instance-terminated-by-user' } })
}

export function terminate(region: Region, instance: Instance, reason = BY_THE_USER) {
  const { bootSeconds, machines, clock, faults } = region.world
  const after = enter(region, instance, 'shutting-down', reason)
  if (instance.machine !== 'none') machines?.destroy(instance.id)
  instance.machine = 'none'
  after(bootSeconds / 4, () => {
    instance.state = 'terminated'
    instance.terminatedAt = clock.now()
    releaseAttachments(region, instance)
    clock.after(0, () => settleSpotRequest(region, instance))
    clock.after(faults.deadListed ?? LISTED_AFTER_TERMINATION_SECONDS, () => region.instances.remove(instance))
  })
}
