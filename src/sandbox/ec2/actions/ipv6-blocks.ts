// An IPv6 block takes time to be associated, and stays listed once it is removed.
import type { Region } from '../region.ts'

interface Association {
  Ipv6CidrBlock?: string | undefined
  Ipv6CidrBlockState?: { State?: string | undefined } | undefined
}

export const isAssociated = ({ Ipv6CidrBlockState }: Association) => Ipv6CidrBlockState?.State === 'associated'

export const isRemoved = ({ Ipv6CidrBlockState }: Association) => Ipv6CidrBlockState?.State === 'disassociated'

export function associateSoon<T extends Association>({ world }: Region, association: T, Ipv6CidrBlock: string): T {
  const finish = () => Object.assign(association, { Ipv6CidrBlock, Ipv6CidrBlockState: { State: 'associated' } })
  if (!world.faults.ipv6Delay) return finish()
  world.clock.after(world.faults.ipv6Delay, () => isRemoved(association) || finish())
  return Object.assign(association, { Ipv6CidrBlockState: { State: 'associating' } })
}

export function disassociate(association: Association): void {
  association.Ipv6CidrBlockState = { State: 'disassociated' }
}
