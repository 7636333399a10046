import type { Module } from '../module.ts'

export const kubernetesModules: readonly Module[] = []
