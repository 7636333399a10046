import type { Module } from '../../module.ts'

export const fileModules: readonly Module[] = []
