import type { Module } from '../../sdk/module.ts'

export const cryptoModules: readonly Module[] = []
