import type { Module } from '../../sdk/module.ts'
import { ec2Eip } from './ec2-eip.ts'
import { ec2VpcIgw } from './ec2-vpc-igw.ts'
import { ec2VpcNet } from './ec2-vpc-net.ts'
import { ec2VpcRouteTable } from './ec2-vpc-route-table.ts'
import { ec2VpcSubnet } from './ec2-vpc-subnet.ts'
import { oldEc2Vpc } from './old-ec2-vpc.ts'

export const networkModules: readonly Module[] = [
  ec2VpcNet,
  ec2VpcSubnet,
  ec2VpcIgw,
  ec2VpcRouteTable,
  ec2Eip,
  oldEc2Vpc,
]
