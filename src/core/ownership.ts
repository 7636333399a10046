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
  /** An instance's host name, login user and jump host. */
  host: 'muster:host',
  /** The inventory groups of an instance's host. */
  groups: 'muster:groups',
  /** The tasks that were handed to Ansible, and so may have made what carries no tag of the stack's. */
  handedOver: 'muster:handed-over',
  /** The kinds of resource that the stack has made, of those that are looked for only where this says so. */
  kinds: 'muster:kinds',
  /** On a resource of a global service: the region of its stack. */
  region: 'muster:region',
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
