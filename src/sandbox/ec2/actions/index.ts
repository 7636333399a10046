import { addressActions } from './addresses.ts'
import { dhcpOptionActions } from './dhcp-options.ts'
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
import { launchTemplateActions } from './launch-templates.ts'
import { natGatewayActions } from './nat-gateways.ts'
import { ownImageActions } from './own-images.ts'
import { placementGroupActions } from './placement-groups.ts'
import { placeActions } from './places.ts'
import { privateAddressActions } from './private-addresses.ts'
import { routeTableActions } from './route-tables.ts'
import { securityGroupActions } from './security-groups.ts'
import { snapshotActions } from './snapshots.ts'
import { spotRequestActions } from './spot-requests.ts'
import { subnetActions } from './subnets.ts'
import { tagActions } from './tags.ts'
import { volumeActions } from './volumes.ts'
import { vpcActions } from './vpcs.ts'

export const HANDLERS: Required<Handlers> = {
  ...addressActions,
  ...dhcpOptionActions,
  ...gatewayActions,
  ...groupRuleActions,
  ...imageActions,
  ...instanceAttributeActions,
  ...instanceProfileActions,
  ...instanceActions,
  ...interfaceActions,
  ...keyPairActions,
  ...launchActions,
  ...launchTemplateActions,
  ...natGatewayActions,
  ...ownImageActions,
  ...placeActions,
  ...placementGroupActions,
  ...privateAddressActions,
  ...routeTableActions,
  ...securityGroupActions,
  ...snapshotActions,
  ...spotRequestActions,
  ...subnetActions,
  ...tagActions,
  ...volumeActions,
  ...vpcActions,
}
