import type { Module } from '../../sdk/module.ts'
import { ec2Instance } from './ec2-instance.ts'
import { ec2InstanceInfo } from './ec2-instance-info.ts'
import { ec2Key } from './ec2-key.ts'
import { ec2RemoteFacts } from './ec2-remote-facts.ts'
import { ec2SecurityGroup } from './ec2-security-group.ts'
import { oldEc2 } from './old-ec2.ts'

export const computeModules: readonly Module[] = [
  oldEc2,
  ec2Instance,
  ec2InstanceInfo,
  ec2RemoteFacts,
  ec2Key,
  ec2SecurityGroup,
]
