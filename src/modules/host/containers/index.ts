import type { Module } from '../../sdk/module.ts'

export const containerModules: readonly Module[] = []
