import type { Module } from '../../module.ts'

export const systemModules: readonly Module[] = []
