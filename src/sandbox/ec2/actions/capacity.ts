import { ApiError } from '../../api/api-error.ts'
import type { Region } from '../region.ts'

interface Wanted {
  readonly type: string
  readonly zone: string | undefined
  readonly spot: boolean
}

/** How many such instances can be had, from `least` to `most`. */
export function grant(region: Region, { type, zone = '', spot }: Wanted, least: number, most: number): number {
  const { faults } = region.world
  const { quota = Number.POSITIVE_INFINITY, zoneRoom = Number.POSITIVE_INFINITY } = faults
  const running = region.instances.all().filter(({ state }) => state === 'pending' || state === 'running')
  const isFull =
    faults.capacity?.includes(type) || region.zones.indexOf(zone) < (faults.fullZones ?? 0) || (spot && faults.noSpot)
  const inZone = isFull ? 0 : zoneRoom - running.filter(({ Placement }) => Placement.AvailabilityZone === zone).length
  if (inZone < least) {
    const message = `There is not enough ${type} capacity in this Availability Zone.`
    throw new ApiError('InsufficientInstanceCapacity', message, 500)
  }
  const inQuota = quota - running.length
  if (inQuota < least) {
    const message = `The quota of ${quota} running instances allows ${Math.max(0, inQuota)} more.`
    throw new ApiError('InstanceLimitExceeded', message)
  }
  return Math.min(most, inZone, inQuota)
}
