import { Catalogue } from './catalogue.ts'
import { addressNumber, addressText } from './cidr.ts'
import { Clock } from './clock.ts'
import { Directory } from './directory.ts'
import type { Faults } from './faults.ts'
import type { Machines } from './machines.ts'

export interface Settings {
  /** From launch until the machine answers. An instance is pending for the first half, and takes a quarter to stop. */
  readonly bootSeconds?: number | undefined
  readonly faults?: Faults | undefined
  readonly machines?: Machines | undefined
  /** Something asks the targets of load balancers for their health, and records the answers. */
  readonly checksHealth?: boolean | undefined
  /** A launch into the default VPC may name a security group that only the real account has. */
  readonly pretendsGroups?: boolean | undefined
}

const FIRST_PUBLIC_ADDRESS = addressNumber('127.32.0.0')

/** What all accounts and regions share. */
export class World {
  readonly clock = new Clock()
  readonly catalogue = new Catalogue()
  readonly directory = new Directory()
  readonly bootSeconds: number
  readonly machines: Machines | undefined
  readonly checksHealth: boolean
  readonly pretendsGroups: boolean
  faults: Faults
  callNumber = 0
  launched = 0
  /** Shared by subnets with the same block, so that an address names one machine for as long as it can. */
  readonly nextOffsetIn = new Map<string, number>()
  #publicAddresses = 0
  #defaultNetworks = 0
  #ipv6Blocks = 0

  constructor({ bootSeconds = 0, faults = {}, machines, checksHealth = false, pretendsGroups = false }: Settings) {
    this.checksHealth = checksHealth
    this.pretendsGroups = pretendsGroups
    this.bootSeconds = bootSeconds
    this.faults = faults
    this.machines = machines
  }

  /** Always on loopback, so that a client that dials one cannot reach a stranger. */
  newPublicAddress(): string {
    const serial = this.#publicAddresses++
    const address = addressText(FIRST_PUBLIC_ADDRESS + Math.floor(serial / 200) * 256 + (serial % 200) + 10)
    this.directory.note(address)
    return address
  }

  /** The first two parts of a default VPC's addresses. */
  newDefaultNetwork(): string {
    return `127.${128 + (this.#defaultNetworks++ % 128)}`
  }

  /** From the range that is set aside for documentation. */
  newIpv6Block(): string {
    return `2001:db8:${(++this.#ipv6Blocks).toString(16)}:100::/56`
  }
}
