import type { Position } from './errors.ts'

/** The tags by which a stack knows its own. They are the only record of what it has made. */
export const TAG = {
  stack: 'muster:stack',
  slot: 'muster:slot',
  /** Hashes of the file and of the inputs that a derived stack name stands for. */
  origin: 'muster:origin',
  expires: 'muster:expires',
  /** EC2 does not date VPCs or addresses, and of two made for one slot the older must win. */
  created: 'muster:created',
  /** The name by which an instance's image was asked for, where that was not an id. */
  image: 'muster:image',
  /** Hashes of the launch settings that a describe call does not show. */
  launch: 'muster:launch',
  /** On a volume that is meant to outlive its instance. */
  keep: 'muster:keep',
  /** On a key pair whose private half is kept only in the stack's state folder. */
  generated: 'muster:generated',
} as const

export const isReservedTag = (key: string): boolean => key.toLowerCase().startsWith('muster:')

/** What a task did to one resource, or under `plan` would do. */
export interface Step {
  /** `use` is for what the stack does not own; `drift` for a difference that only `--replace` acts on. */
  readonly action: 'create' | 'keep' | 'use' | 'change' | 'drift' | 'replace' | 'remove'
  /** In the user's words, such as `security group`. */
  readonly kind: string
  readonly name: string
  readonly region: string
  /** Under `plan`, what does not exist yet has a placeholder. */
  readonly id: string
  readonly details: readonly string[]
}

/** The stack that a run works for, as the modules see it. `muster run` has none. */
export interface Ownership {
  readonly stack: string
  /** For every resource that is created, beside its slot. */
  readonly tags: Readonly<Record<string, string>>
  /** Whatever the stack owns and no step mentions is an orphan. */
  note(step: Step): void
  /** A task that failed may not have mentioned all that it stands for, even if the playbook calls that a success. */
  noteFailure(module: string, at: Position): void
  /** Throws if a resource with this origin shows that the stack's derived name stands for something else. */
  checkOrigin(origin: string | undefined): void
  /** Whether to destroy drifted instances: true only under `--replace`, and once the user has agreed. */
  mayReplace(steps: readonly Step[]): Promise<boolean>
  /** The private keys that the stack generated, by the key pair's name. */
  readonly keys: {
    read(region: string, name: string): string | undefined
    /** Keeps the first key that is offered, and returns the one that it kept. */
    save(region: string, name: string, privateKey: string): string
    forget(region: string, name: string): void
    path(region: string, name: string): string
  }
}
