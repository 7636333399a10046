import type { InstanceProfile, Role } from '@aws-sdk/client-iam'
import type { Fields } from '../../../core/value.ts'
import { resourceFields } from '../results.ts'
import { readDocument } from './policy-document.ts'

type Shown = Parameters<typeof resourceFields>[1]

/** A policy keeps its own spelling. */
export function roleFields(role: Role, shown?: Shown): Fields {
  const document = readDocument(role.AssumeRolePolicyDocument)
  return {
    ...resourceFields(role, shown),
    assume_role_policy_document: document,
    assume_role_policy_document_raw: document,
  }
}

export const profileFields = (profile: InstanceProfile, shown?: Shown): Fields => ({
  ...resourceFields(profile, shown),
  roles: (profile.Roles ?? []).map((role) => ({
    ...roleFields(role, shown),
    assume_role_policy_document_raw: undefined,
  })),
})
