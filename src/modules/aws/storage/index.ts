import type { Module } from '../../module.ts'

export const storageModules: readonly Module[] = []
