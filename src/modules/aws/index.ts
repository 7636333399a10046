import type { Module } from '../module.ts'

export const awsModules: readonly Module[] = []
