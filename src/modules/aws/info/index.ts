import type { Module } from '../../sdk/module.ts'
import { awsAzInfo } from './aws-az-info.ts'
import { awsCallerInfo } from './aws-caller-info.ts'
import { awsRegionInfo } from './aws-region-info.ts'
import { ec2AmiFind } from './ec2-ami-find.ts'
import { ec2AmiInfo } from './ec2-ami-info.ts'
import { ec2AmiSearch } from './ec2-ami-search.ts'
import { ec2EipInfo } from './ec2-eip-info.ts'
import { ec2KeyInfo } from './ec2-key-info.ts'
import { ec2MetadataFacts } from './ec2-metadata-facts.ts'
import { ec2SecurityGroupInfo } from './ec2-security-group-info.ts'
import { ec2Tag } from './ec2-tag.ts'
import { ec2TagInfo } from './ec2-tag-info.ts'
import { ec2VolInfo } from './ec2-vol-info.ts'
import { ec2VpcIgwInfo } from './ec2-vpc-igw-info.ts'
import { ec2VpcNetInfo } from './ec2-vpc-net-info.ts'
import { ec2VpcRouteTableInfo } from './ec2-vpc-route-table-info.ts'
import { ec2VpcSubnetInfo } from './ec2-vpc-subnet-info.ts'

export const infoModules: readonly Module[] = [
  ec2EipInfo,
  ec2KeyInfo,
  ec2SecurityGroupInfo,
  ec2VolInfo,
  ec2VpcIgwInfo,
  ec2VpcNetInfo,
  ec2VpcRouteTableInfo,
  ec2VpcSubnetInfo,
  awsAzInfo,
  awsCallerInfo,
  awsRegionInfo,
  ec2AmiInfo,
  ec2AmiFind,
  ec2AmiSearch,
  ec2MetadataFacts,
  ec2Tag,
  ec2TagInfo,
]
