import type { Module } from '../module.ts'

export const controlModules: readonly Module[] = []
