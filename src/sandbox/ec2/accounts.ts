import { createHash } from 'node:crypto'
import { addGateway, attachGateway } from './actions/gateways.ts'
import { addSubnet } from './actions/subnets.ts'
import { addVpc } from './actions/vpcs.ts'
import { ApiError } from './errors.ts'
import { emptyRegion, type Region } from './region.ts'
import type { World } from './world.ts'

export interface Caller {
  readonly accessKey: string
  readonly region: string
}

/** Who signed a request, and for which region. The signature itself is not checked. */
export function callerOf(authorization = ''): Caller {
  const [, accessKey, region] = /Credential=([^/]+)\/\d+\/([^/]+)\//.exec(authorization) ?? []
  if (!accessKey || !region) throw new ApiError('AuthFailure', 'The request is not signed', 401)
  return { accessKey, region }
}

/** Each access key is an account of its own. */
export const accountIdOf = (accessKey: string) =>
  String(1e11 + (createHash('sha256').update(accessKey).digest().readUIntBE(0, 6) % 9e11))

function addDefaultVpc(region: Region): void {
  const network = region.world.newDefaultNetwork()
  const vpc = Object.assign(addVpc(region, `${network}.0.0/16`), { IsDefault: true, dnsHostnames: true })
  for (const [index, AvailabilityZone] of region.zones.entries()) {
    const subnet = addSubnet(region, vpc, { CidrBlock: `${network}.${index * 16}.0/20`, AvailabilityZone })
    Object.assign(subnet, { DefaultForAz: true, MapPublicIpOnLaunch: true })
  }
  const gateway = addGateway(region)
  attachGateway(gateway, vpc)
  for (const { Routes } of region.routeTables.all()) {
    Routes.push({ DestinationCidrBlock: '0.0.0.0/0', GatewayId: gateway.id, Origin: 'CreateRoute' })
  }
  for (const table of region.tables) table.settle()
}

/** Regions come into being when first used, each with a default VPC. */
export class Accounts {
  readonly #world: World
  readonly #regions = new Map<string, Region>()

  constructor(world: World) {
    this.#world = world
  }

  regionOf({ accessKey, region: name }: Caller): Region {
    const key = `${accessKey}/${name}`
    const known = this.#regions.get(key)
    if (known) return known
    const region = emptyRegion(this.#world, accountIdOf(accessKey), name)
    addDefaultVpc(region)
    this.#regions.set(key, region)
    return region
  }

  allRegions(): Region[] {
    return [...this.#regions.values()]
  }
}
