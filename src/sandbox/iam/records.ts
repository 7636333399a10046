// What the sandbox stores of IAM. Capitalised fields are IAM's and go on the wire; the others are bookkeeping.
import type { Tag } from '@aws-sdk/client-iam'

export interface Entity {
  readonly Path: string
  readonly Arn: string
  readonly CreateDate: Date
  readonly createdAt: number
  tags: Tag[]
}

export interface InlinePolicy {
  readonly name: string
  readonly document: string
}

export interface Role extends Entity {
  readonly RoleName: string
  readonly RoleId: string
  trustPolicy: string
  description: string | undefined
  maxSessionDuration: number
  boundaryArn: string | undefined
  readonly attachedArns: Set<string>
  /** By `keyOf` their names. */
  readonly inlinePolicies: Map<string, InlinePolicy>
}

export interface Profile extends Entity {
  readonly InstanceProfileName: string
  readonly InstanceProfileId: string
  role: Role | undefined
  /** When it was made, or last given a role. */
  changedAt: number
}

/** Names are unique, and are found, without regard to case. */
export const keyOf = (name: string) => name.toLowerCase()

/** One account's part of IAM, by `keyOf` each name. */
export const emptyIam = () => ({
  roles: new Map<string, Role>(),
  profiles: new Map<string, Profile>(),
  /** Also those that were deleted, which EC2 must not take on trust. */
  profilesEverMade: new Set<string>(),
})

export type Iam = Readonly<ReturnType<typeof emptyIam>>
