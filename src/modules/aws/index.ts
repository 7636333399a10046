import type { Module } from '../sdk/module.ts'
import { ec2Modules } from './ec2/index.ts'
import { elbModules } from './elb/index.ts'
import { iamModules } from './iam/index.ts'
import { legacyModules } from './legacy/index.ts'
import { route53Modules } from './route53/index.ts'

export const awsModules: readonly Module[] = [
  ...ec2Modules,
  ...iamModules,
  ...elbModules,
  ...route53Modules,
  ...legacyModules,
]
