import type { Module } from '../../sdk/module.ts'
import { awsCallerInfo } from './aws-caller-info.ts'
import { iamInstanceProfile } from './iam-instance-profile.ts'
import { iamPolicy } from './iam-policy.ts'
import { iamRole } from './iam-role.ts'
import { iamRoleInfo } from './iam-role-info.ts'

export const iamModules: readonly Module[] = [iamRole, iamRoleInfo, iamPolicy, iamInstanceProfile, awsCallerInfo]
