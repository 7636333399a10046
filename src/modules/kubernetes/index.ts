import type { Module } from '../sdk/module.ts'
import { k8sInfo } from './k8s-info.ts'

export const kubernetesModules: readonly Module[] = [k8sInfo]
