import type { Module } from '../../module.ts'

export const commandModules: readonly Module[] = []
