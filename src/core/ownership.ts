/** The tags by which a stack knows its own. They are the only record of what it has made. */
export const TAG = {
  stack: 'muster:stack',
  slot: 'muster:slot',
  /** On instances that one call launched: their slots, in the order of their launch indexes. */
  slots: 'muster:slots',
  /** The id of the instance whose place this one is to take. It means nothing once that one has gone. */
  succeeds: 'muster:succeeds',
  /** On an instance that a roll took out of service, until a run has configured it again. */
  rolling: 'muster:rolling',
  /** The devices whose volumes were enlarged, until their file systems have been grown. */
  grow: 'muster:grow',
  /** On an instance that only `--force` may terminate. */
  protect: 'muster:protect',
  /** Under `run`, on an instance that its task did not tie to a zone, and that is not in the first one. */
  anyZone: 'muster:any-zone',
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
  /** On a key pair that holds a colleague's key: the id of the stack's own pair. */
  standsInFor: 'muster:stands-in-for',
  /** An instance's host name, login user, port and jump host, and what its stack file does about access. */
  host: 'muster:host',
  /** The type and fingerprint of the key that an instance showed at the first login. */
  hostKey: 'muster:host-key',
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
  /** `use` is for what the stack does not own; `drift` for a difference that only a flag acts on. */
  readonly action: 'create' | 'keep' | 'use' | 'change' | 'drift' | 'resize' | 'replace' | 'remove'
  /** In the user's words, such as `security group`. */
  readonly kind: string
  readonly name: string
  readonly region: string
  /** Under `plan`, what does not exist yet has a placeholder. */
  readonly id: string
  readonly details: readonly string[]
  /** For drift: the gentlest flags that act on all of it. */
  readonly flag?: string | undefined
  /** Why its host is out of service for a while, if it is. */
  readonly downtime?: string | undefined
}
