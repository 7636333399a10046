import type { Module } from '../../sdk/module.ts'

export const securityModules: readonly Module[] = []
