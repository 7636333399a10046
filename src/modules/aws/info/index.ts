import type { Module } from '../../module.ts'
import * as account from './account.ts'
import { ec2AmiFind } from './ec2-ami-find.ts'
import { ec2AmiInfo } from './ec2-ami-info.ts'
import { ec2AmiSearch } from './ec2-ami-search.ts'
import { ec2MetadataFacts } from './ec2-metadata-facts.ts'
import { ec2Tag, ec2TagInfo } from './ec2-tag.ts'
import * as resources from './resources.ts'

export const infoModules: readonly Module[] = [
  ...Object.values(resources),
  ...Object.values(account),
  ec2AmiInfo,
  ec2AmiFind,
  ec2AmiSearch,
  ec2MetadataFacts,
  ec2Tag,
  ec2TagInfo,
]
