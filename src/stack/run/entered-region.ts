import { ec2Service } from '../../aws/ec2/service.ts'
import { volumes } from '../../aws/ec2/volume.ts'
import { tagOf } from '../../aws/tags.ts'
import type { Emit } from '../../core/events.ts'
import { TAG } from '../../core/ownership.ts'
import { type CommandContext, plainCloud } from '../context.ts'
import { searchOwned, surveyOwned } from '../listing.ts'
import { type OwnedResource, ofKind } from '../owned.ts'
import { type StackRegion, visitsOf } from '../regions.ts'
import type { Visit } from '../state/records.ts'

/** A region that a task of this run has used. */
export interface EnteredRegion extends StackRegion {
  /** What the stack owned there when the run began. */
  readonly before: readonly OwnedResource[]
  readonly visit: Visit
  /** The generated private keys that this run has had in hand, by the key pair's name. */
  readonly privateKeys: Map<string, string>
  /** The moment, by `performance.now()`, from which a listing shows all that an earlier run launched. */
  readonly listedBy: number
  /** By the slot of the instance that the volume is for. */
  readonly volumeZones: ReadonlyMap<string, string | undefined>
}

export async function ownedAtEntry(region: StackRegion, stack: string, emit: Emit): Promise<OwnedResource[]> {
  region.state.requireKnownFormat()
  return region.state.hasLostKinds() ? (await searchOwned([region], stack, emit)).flat() : surveyOwned(region, stack)
}

/** A volume that `ec2_vol` made for an instance has that instance's slot, and then its device. */
export function volumeZonesIn(owned: readonly OwnedResource[]): Map<string, string | undefined> {
  const attachable = ofKind(volumes, owned).filter(({ resource }) => !tagOf(resource, TAG.launch))
  return new Map(
    attachable.map(({ resource }) => [
      tagOf(resource, TAG.slot)?.replace(/ \S+$/, '') ?? '',
      resource.AvailabilityZone,
    ]),
  )
}

/** `-e env=test` may also choose another region or profile, where nothing shows that the name is taken. */
export async function ownedUnderOtherOrigins(
  stack: string,
  origin: string,
  here: StackRegion,
  context: CommandContext,
) {
  const cloud = plainCloud(context, true)
  const others = visitsOf(stack).filter(
    (visit) =>
      visit.origin !== origin &&
      visit.endpointKey === here.endpointKey &&
      (visit.account === here.account || visit.profile),
  )
  const lists = others.map(async ({ region, profile, endpoint }) => {
    const session = await cloud.connect(ec2Service, { region, profile, endpoint })
    return surveyOwned({ session, usedKinds: new Set(here.usedKinds) }, stack)
  })
  return (await Promise.all(lists)).flat()
}
