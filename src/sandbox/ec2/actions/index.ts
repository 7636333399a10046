import { addressActions } from './addresses.ts'
import { gatewayActions } from './gateways.ts'
import { groupRuleActions } from './group-rules.ts'
import type { Handlers } from './handlers.ts'
import { imageActions } from './images.ts'
import { instanceAttributeActions } from './instance-attributes.ts'
import { instanceProfileActions } from './instance-profiles.ts'
import { instanceActions } from './instances.ts'
import { interfaceActions } from './interfaces.ts'
import { keyPairActions } from './key-pairs.ts'
import { launchActions } from './launch.ts'
import { natGatewayActions } from './nat-gateways.ts'
import { placeActions } from './places.ts'
import { routeTableActions } from './route-tables.ts'
import { securityGroupActions } from './security-groups.ts'
import { spotRequestActions } from './spot-requests.ts'
import { subnetActions } from './subnets.ts'
import { tagActions } from './tags.ts'
import { volumeActions } from './volumes.ts'
import { vpcActions } from './vpcs.ts'

export const HANDLERS: Required<Handlers> = {
  ...addressActions,
  ...gatewayActions,
  ...groupRuleActions,
  ...imageActions,
  ...instanceAttributeActions,
  ...instanceProfileActions,
  ...instanceActions,
  ...interfaceActions,
  ...keyPairActions,
  ...launchActions,
  ...natGatewayActions,
  ...placeActions,
  ...routeTableActions,
  ...securityGroupActions,
  ...spotRequestActions,
  ...subnetActions,
  ...tagActions,
  ...volumeActions,
  ...vpcActions,
}
