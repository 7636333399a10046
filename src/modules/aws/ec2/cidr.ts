import type * as Addresses from 'ipaddr.js'
import type { ResourceKind } from '../../../aws/resource-kind.ts'
import { waitFor } from '../../../aws/runtime/wait.ts'
import type { Tagged } from '../../../aws/tags.ts'
import { MusterError } from '../../../core/errors.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'

/** A block as EC2 stores it, with its host bits cleared; `undefined` if the text is not a block. */
export function canonicalBlock(written: string): string | undefined {
  const { IPv4, IPv6 }: typeof Addresses = require('ipaddr.js')
  const block = written.trim()
  const prefix = Number(block.split('/')[1])
  if (IPv4.isValidCIDRFourPartDecimal(block)) return `${IPv4.networkAddressFromCIDR(block)}/${prefix}`
  return IPv6.isValidCIDR(block) ? `${IPv6.networkAddressFromCIDR(block).toRFC5952String()}/${prefix}` : undefined
}

export const isIpv6 = (block: string) => block.includes(':')

export function readBlock(written: string, name: string, family: 'IPv4' | 'IPv6'): string {
  const block = canonicalBlock(written)
  if (block !== undefined && isIpv6(block) === (family === 'IPv6')) return block
  const example = family === 'IPv4' ? '10.0.0.0/24' : '2001:db8::/64'
  throw new ParameterError(name, `${name} must be an ${family} block such as ${example}, not "${written}"`)
}

export const ipv4Block = () => text().map((written, name) => readBlock(written, name, 'IPv4'))

/** EC2 goes on listing a block for a while after it was removed. */
export const isAssociated = (state: { State?: string | undefined } | undefined) =>
  state?.State === 'associated' || state?.State === 'associating'

type BlockState = { State?: string | undefined; StatusMessage?: string | undefined } | undefined

/** A block cannot be used until it is associated, and a VPC's IPv6 block has no range until then. */
export async function untilBlocksSettle<T extends Tagged>(
  { session, task }: Aws,
  kind: ResourceKind<T>,
  resource: T,
  statesOf: (resource: T) => BlockState[],
): Promise<T> {
  const isSettled = (each: T) => !statesOf(each).some((state) => state?.State?.endsWith('ing'))
  if (task.check || isSettled(resource)) return resource
  const failures = (each: T) => statesOf(each).filter((state) => state?.State === 'failed')
  const settled = await waitFor(session, `the blocks of ${kind.idOf(resource)} to be associated`, 600, async () => {
    const now = await kind.refresh(session, resource)
    return now && isSettled(now) ? now : undefined
  })
  const failure = failures(settled)[failures(resource).length]
  if (failure)
    throw new MusterError(
      `${kind.idOf(resource)} did not get its block: ${failure.StatusMessage ?? 'EC2 gave no reason'}`,
    )
  return { ...settled, Tags: resource.Tags }
}
