import type { Module } from '../../sdk/module.ts'
import { ec2Vol } from './ec2-vol.ts'

export const storageModules: readonly Module[] = [ec2Vol]
