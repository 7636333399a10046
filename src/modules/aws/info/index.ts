import type { Module } from '../../module.ts'

export const infoModules: readonly Module[] = []
