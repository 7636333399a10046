import type { Module } from '../sdk/module.ts'
import { computeModules } from './compute/index.ts'
import { infoModules } from './info/index.ts'
import { networkModules } from './network/index.ts'
import { storageModules } from './storage/index.ts'

export const awsModules: readonly Module[] = [...computeModules, ...networkModules, ...storageModules, ...infoModules]
