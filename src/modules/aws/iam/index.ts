import type { Module } from '../../sdk/module.ts'
import { awsCallerInfo } from './aws-caller-info.ts'

export const iamModules: readonly Module[] = [awsCallerInfo]
