import { invalidValue } from './errors.ts'
import type { Region } from './region.ts'

/** Judged by the form of the name, so that types newer than this code launch too. */
const INSTANCE_TYPE = /^[a-z][a-z-]*\d[a-z0-9-]*\.(nano|micro|small|medium|large|\d*xlarge|metal(-\d+xl)?)$/

export const isInstanceType = (type: string): boolean => INSTANCE_TYPE.test(type)

export const zonesOffering = ({ zones, world }: Region, type: string): string[] =>
  isInstanceType(type) ? zones.slice(world.faults.unoffered?.includes(type) ? 1 : 0) : []

/** Graviton types have a `g` after their generation. Those with NVIDIA's Grace are ARM too, and have none there. */
export function architectureOf(type: string): 'arm64' | 'x86_64' {
  if (!isInstanceType(type)) throw invalidValue(`Invalid value '${type}' for InstanceType.`)
  return /^(a1|[a-z]+\d+g|[a-z\d]+-gb\d)/.test(type) ? 'arm64' : 'x86_64'
}
