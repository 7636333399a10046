import type { Module } from '../../sdk/module.ts'
import { ec2AmiFind } from './ec2-ami-find.ts'
import { ec2AmiSearch } from './ec2-ami-search.ts'
import { ec2RemoteFacts } from './ec2-remote-facts.ts'
import { oldEc2 } from './old-ec2.ts'
import { oldEc2Vpc } from './old-ec2-vpc.ts'

export const legacyModules: readonly Module[] = [oldEc2, oldEc2Vpc, ec2RemoteFacts, ec2AmiFind, ec2AmiSearch]
