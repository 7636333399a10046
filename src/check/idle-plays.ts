import type { Inventory } from '../inventory/inventory.ts'
import { limitTerms } from '../inventory/patterns.ts'
import type { Registry } from '../modules/registry.ts'
import type { Play, Step } from '../playbook/model.ts'
import { moduleOfStep } from './step-module.ts'

interface Selection {
  readonly mode: string
  readonly inventory?: Inventory | undefined
  readonly limit?: string | undefined
}

/** Whether this run will skip the play. `muster check`, or a run with no inventory, judges every play alike. */
export function hasNoHosts({ hosts }: Play, { mode, inventory, limit }: Selection): boolean {
  const patterns = [hosts].flat()
  if (mode === 'check' || !inventory?.hosts().length) return false
  if (!patterns.every((pattern) => typeof pattern === 'string')) return false
  const matched = inventory.match(patterns).hosts
  if (limit === undefined) return matched.length === 0
  const allowed = new Set(inventory.match(limitTerms(limit)).hosts)
  return !matched.some((host) => allowed.has(host))
}

export function changesInventory(step: Step, registry: Registry): boolean {
  if (step.kind === 'meta') return step.action === 'refresh_inventory'
  const effect = moduleOfStep(step, registry)?.effect
  return effect === 'adds-hosts' || effect === 'adds-groups'
}
