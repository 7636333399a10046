import { createHash } from 'node:crypto'
import { addDefaultVpc } from '../ec2/default-vpc.ts'
import { emptyRegion, type Region } from '../ec2/region.ts'
import type { World } from '../ec2/world.ts'
import { emptyIam, type Iam } from '../iam/records.ts'
import { type Dns, emptyDns } from '../route53/records.ts'

export interface Account {
  readonly id: string
  readonly world: World
  readonly iam: Iam
  readonly dns: Dns
  readonly regions: Map<string, Region>
}

const accountIdOf = (accessKey: string) =>
  String(1e11 + (createHash('sha256').update(accessKey).digest().readUIntBE(0, 6) % 9e11))

/** Regions come into being when first used, each with a default VPC. */
export function regionOf({ id, world, iam, regions }: Account, name: string): Region {
  const known = regions.get(name)
  if (known) return known
  const region = emptyRegion(world, id, name, iam)
  if (!world.faults.noDefaultVpc) addDefaultVpc(region)
  regions.set(name, region)
  return region
}

/** Each access key is an account of its own. */
export class Accounts {
  readonly #world: World
  readonly #accounts = new Map<string, Account>()

  constructor(world: World) {
    this.#world = world
  }

  of(accessKey: string): Account {
    const account = this.#accounts.get(accessKey) ?? {
      id: accountIdOf(accessKey),
      world: this.#world,
      iam: emptyIam(),
      dns: emptyDns(),
      regions: new Map(),
    }
    this.#accounts.set(accessKey, account)
    return account
  }

  all(): Account[] {
    return [...this.#accounts.values()]
  }
}
