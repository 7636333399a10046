import type { Module } from '../module.ts'
import { k8sInfo } from './k8s-info.ts'

export const kubernetesModules: readonly Module[] = [k8sInfo]
