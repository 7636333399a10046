import type { Module } from '../../sdk/module.ts'
import { awsAzInfo } from './aws-az-info.ts'
import { awsRegionInfo } from './aws-region-info.ts'
import { ec2Tag } from './ec2-tag.ts'
import { ec2TagInfo } from './ec2-tag-info.ts'
import { ec2Ami } from './images/ec2-ami.ts'
import { ec2AmiInfo } from './images/ec2-ami-info.ts'
import { ec2Snapshot } from './images/ec2-snapshot.ts'
import { ec2SnapshotInfo } from './images/ec2-snapshot-info.ts'
import { ec2Instance } from './instances/ec2-instance.ts'
import { ec2InstanceInfo } from './instances/ec2-instance-info.ts'
import { ec2MetadataFacts } from './instances/ec2-metadata-facts.ts'
import { ec2PlacementGroup } from './instances/ec2-placement-group.ts'
import { ec2PlacementGroupInfo } from './instances/ec2-placement-group-info.ts'
import { ec2Key } from './keys/ec2-key.ts'
import { ec2KeyInfo } from './keys/ec2-key-info.ts'
import { ec2Eip } from './network/ec2-eip.ts'
import { ec2EipInfo } from './network/ec2-eip-info.ts'
import { ec2Eni } from './network/ec2-eni.ts'
import { ec2EniInfo } from './network/ec2-eni-info.ts'
import { ec2VpcIgw } from './network/ec2-vpc-igw.ts'
import { ec2VpcIgwInfo } from './network/ec2-vpc-igw-info.ts'
import { ec2VpcNatGateway } from './network/ec2-vpc-nat-gateway.ts'
import { ec2VpcNatGatewayInfo } from './network/ec2-vpc-nat-gateway-info.ts'
import { ec2VpcNet } from './network/ec2-vpc-net.ts'
import { ec2VpcNetInfo } from './network/ec2-vpc-net-info.ts'
import { ec2VpcRouteTable } from './network/ec2-vpc-route-table.ts'
import { ec2VpcRouteTableInfo } from './network/ec2-vpc-route-table-info.ts'
import { ec2VpcSubnet } from './network/ec2-vpc-subnet.ts'
import { ec2VpcSubnetInfo } from './network/ec2-vpc-subnet-info.ts'
import { ec2SecurityGroup } from './security-groups/ec2-security-group.ts'
import { ec2SecurityGroupInfo } from './security-groups/ec2-security-group-info.ts'
import { ec2LaunchTemplate } from './templates/ec2-launch-template.ts'
import { ec2LaunchTemplateInfo } from './templates/ec2-launch-template-info.ts'
import { ec2Vol } from './volumes/ec2-vol.ts'
import { ec2VolInfo } from './volumes/ec2-vol-info.ts'

/** In the order in which a stack is built. Its resources are listed in the reverse. */
export const ec2Modules: readonly Module[] = [
  ec2VpcNet,
  ec2VpcNetInfo,
  ec2VpcIgw,
  ec2VpcIgwInfo,
  ec2VpcRouteTable,
  ec2VpcRouteTableInfo,
  ec2VpcSubnet,
  ec2VpcSubnetInfo,
  ec2SecurityGroup,
  ec2SecurityGroupInfo,
  ec2Key,
  ec2KeyInfo,
  ec2Eni,
  ec2EniInfo,
  ec2PlacementGroup,
  ec2PlacementGroupInfo,
  ec2Snapshot,
  ec2SnapshotInfo,
  ec2Ami,
  ec2LaunchTemplate,
  ec2LaunchTemplateInfo,
  ec2Vol,
  ec2VolInfo,
  ec2Eip,
  ec2EipInfo,
  ec2VpcNatGateway,
  ec2VpcNatGatewayInfo,
  ec2Instance,
  ec2InstanceInfo,
  ec2MetadataFacts,
  ec2AmiInfo,
  ec2Tag,
  ec2TagInfo,
  awsAzInfo,
  awsRegionInfo,
]
