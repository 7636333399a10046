import type { Module } from '../../sdk/module.ts'
import { lvg } from './lvg.ts'
import { lvol } from './lvol.ts'
import { parted } from './parted.ts'

export const storageModules: readonly Module[] = [lvg, lvol, parted]
