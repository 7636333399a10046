import type { Filter, ResourceType } from '@aws-sdk/client-ec2'
import { TAG } from '../../core/ownership.ts'
import type { Ec2 } from '../ec2.ts'
import { stackOf, type Tagged } from '../tags.ts'
import { exactly } from './filters.ts'

/** How one kind of resource is found and removed, for its modules and for teardown alike. */
export interface Kind<T extends Tagged> {
  /** In the user's words. */
  readonly label: string
  readonly type: ResourceType
  /** As in `vpc-0abc`. */
  readonly idPrefix: string
  readonly idFilter: string
  idOf(resource: T): string
  list(ec2: Ec2, filters: Filter[]): Promise<T[]>
  /** Detaches and deletes it. It may be called again after a failure. */
  remove(ec2: Ec2, resource: T): Promise<void>
}

export async function findById<T extends Tagged>(ec2: Ec2, kind: Kind<T>, id: string): Promise<T | undefined> {
  return (await kind.list(ec2, exactly({ [kind.idFilter]: id }))).find((resource) => kind.idOf(resource) === id)
}

/** The tag is compared again here, so that nothing rests on how a filter is matched. */
export async function listOwned<T extends Tagged>(ec2: Ec2, kind: Kind<T>, stack: string): Promise<T[]> {
  const listed = await kind.list(ec2, exactly({ [`tag:${TAG.stack}`]: stack }))
  return listed.filter((resource) => stackOf(resource) === stack)
}
