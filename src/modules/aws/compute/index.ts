import type { Module } from '../../module.ts'
import { ec2Key } from './ec2-key.ts'

export const computeModules: readonly Module[] = [ec2Key]
