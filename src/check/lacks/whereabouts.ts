import type { Raw, Variables } from '../../core/value.ts'
import type { Loop, Play, Role } from '../../playbook/model.ts'
import type { System } from './systems.ts'

/** What is known at a step without running anything. */
export interface Whereabouts {
  readonly play: Play
  readonly role: Role | undefined
  /** Those on which the step may run. None, if it is for other systems. */
  readonly systems: readonly System[]
  /** Weakest first. */
  readonly layers: readonly Variables[]
  /** What `set_fact`, `include_vars` and `vars_files` may have set so far. */
  readonly assigned: ReadonlyMap<string, readonly Raw[]>
  /** The loops around the step, by their variables. */
  readonly loops: ReadonlyMap<string, Loop>
}

export const definitionsOf = (name: string, { layers, assigned }: Whereabouts): Raw[] => [
  ...layers.flatMap((layer) => (layer.has(name) ? [layer.get(name) ?? null] : [])),
  ...(assigned.get(name) ?? []),
]
