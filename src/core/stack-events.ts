import type { Step } from './ownership.ts'

export interface ResourceRow {
  readonly kind: string
  readonly name: string
  readonly id: string
  readonly region: string
}

export interface HostRow {
  /** Its name in the inventory, or else its Name tag. */
  readonly name: string
  readonly id: string
  readonly region: string
  readonly state: string
  readonly instanceType: string
  readonly spot: boolean
  readonly publicIp: string | null
  readonly privateIp: string | null
  readonly user: string | null
  readonly groups: readonly string[]
  readonly launchedAt: string | null
  /** The id of the live instance whose place it is to take. */
  readonly succeeds: string | null
  /** A roll has launched or changed it, and has not yet seen it through the plays. */
  readonly rolling: boolean
}

export interface StackView {
  readonly stack: string
  readonly hosts: readonly HostRow[]
  /** What it owns besides instances and their own disks. */
  readonly resources: readonly ResourceRow[]
  readonly expiresAt: string | null
  /** When the oldest of what it owns was made. */
  readonly createdAt: string | null
  /** Of the instances that are running. None unless AWS gave the price of each. */
  readonly hourlyPrice?: Price | null
}

export interface Price {
  readonly amount: number
  readonly currency: string
}

export interface NextCommand {
  readonly command: string
  readonly purpose: string
}

export interface Leftover extends ResourceRow {
  readonly reason: string
  /** The user asked for it to stay. */
  readonly intended: boolean
}

export type Topic = 'network' | 'access' | 'machines' | 'traffic'

export interface PlanRow extends Omit<Step, 'action' | 'id'> {
  readonly action: Step['action'] | 'orphan' | 'prune'
  /** None for what does not exist yet. */
  readonly id: string | null
  /** In a plan, the batch in which it is replaced or resized, from 1. */
  readonly batch?: number | undefined
  readonly topic?: Topic | undefined
}

export type StackEvent =
  | {
      readonly type: 'instance'
      readonly id: string
      readonly name: string
      /** `ready` follows `running` once a command has run on it. */
      readonly state: 'pending' | 'running' | 'ready' | 'stopping' | 'stopped' | 'shutting-down' | 'terminated'
      readonly address?: string | undefined
    }
  /** The close of `up`, or the answer of `status`. */
  | ({
      readonly type: 'stack'
      readonly occasion: 'up' | 'failed' | 'interrupted' | 'status'
      readonly regions: readonly string[]
      /** Where its load balancers answer. */
      readonly urls: readonly string[]
      /** Drift and orphans. */
      readonly attention: readonly PlanRow[]
      /** The hosts that `up` launched or lost, and did not configure. */
      readonly unconfigured?: readonly string[]
      /** What happened on the way that must not scroll by unread. */
      readonly warnings?: readonly string[]
    } & StackView)
  | { readonly type: 'next'; readonly commands: readonly NextCommand[] }
  | { readonly type: 'stacks'; readonly regions: readonly string[]; readonly stacks: readonly StackView[] }
  | {
      readonly type: 'plan'
      readonly stack: string
      readonly rows: readonly PlanRow[]
      /** What can't be known in advance. */
      readonly caveats: readonly string[]
      /** Of the instances that `up` would leave running, and of those that run now. */
      readonly hourlyPrice?: Price | null
      readonly hourlyPriceNow?: Price | null
    }
  /** What is about to be destroyed, shown before the question. */
  | { readonly type: 'removing'; readonly stack: string; readonly resources: readonly ResourceRow[] }
  /** What is about to be stopped, shown before the question. */
  | { readonly type: 'stopping'; readonly stack: string; readonly resources: readonly ResourceRow[] }
  /** An image of a host, made to outlive its stack. */
  | {
      readonly type: 'image'
      readonly name: string
      readonly id: string
      readonly region: string
      readonly user: string | null
    }
  /** What is about to be resized, shown before the question. */
  | { readonly type: 'resizing'; readonly stack: string; readonly rows: readonly PlanRow[] }
  | {
      readonly type: 'roll'
      readonly stack: string
      /** A playbook whose tasks each add to a batch starts it more than once. */
      readonly state: 'started' | 'done' | 'stopped'
      readonly batch: number
      /** As far as is known so far. */
      readonly batches: number
      /** The names of the batch's instances. */
      readonly instances: readonly string[]
    }
  | ({ readonly type: 'removed' } & ResourceRow)
  | {
      readonly type: 'down'
      readonly stack: string
      readonly regions: readonly string[]
      readonly removed: number
      readonly left: readonly Leftover[]
      /** The tasks that Ansible ran. What they made is not known, and may still be there. */
      readonly handedOver: readonly string[]
    }
