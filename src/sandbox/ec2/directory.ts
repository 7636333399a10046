import type { InstanceStateName } from '@aws-sdk/client-ec2'
import { publicAddressOf } from './actions/interface-view.ts'
import type { Instance } from './records.ts'

export interface Holder {
  readonly id: string
  readonly state: InstanceStateName
}

const DNS_NAME = /^(?:ip|ec2)-(\d+)-(\d+)-(\d+)-(\d+)\.(?:[a-z\d-]+\.compute|ec2)\.(?:internal|localhost)\.?$/i

/** Remembers every address that was ever handed out, so that none is mistaken for one on a real network. */
export class Directory {
  readonly #holders = new Map<string, Instance[]>()

  note(address: string, instance?: Instance): void {
    const earlier = this.#holders.get(address)?.filter((each) => each !== instance) ?? []
    this.#holders.set(address, instance ? [instance, ...earlier] : earlier)
  }

  /** Subnets of two VPCs can have the same addresses: `near` names an instance whose VPC goes first. */
  lookUp(host: string, near?: Instance): Holder | undefined {
    const address = DNS_NAME.exec(host)?.slice(1).join('.') ?? host
    const everHeld = this.#holders.get(address)
    if (!everHeld) return undefined
    const holding = everHeld.filter(({ interfaces }) =>
      interfaces.some((each) => each.PrivateIpAddress === address || publicAddressOf(each) === address),
    )
    const holder = holding.find(({ interfaces }) => interfaces[0]?.VpcId === near?.interfaces[0]?.VpcId) ?? holding[0]
    // Nothing answers at an address that was given up, even if its last holder still runs.
    return holder ? { id: holder.id, state: holder.state } : { id: everHeld[0]?.id ?? '', state: 'terminated' }
  }
}
