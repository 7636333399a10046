import { ApiError } from '../api/api-error.ts'
import { noSuchEntity } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { roleNamed } from './lookups.ts'
import { checkPermissionsPolicy, encodeDocument, sizeOf } from './policy-document.ts'
import { type InlinePolicy, keyOf, type Role } from './records.ts'

/** Of all the inline policies of a role together. */
const MOST_CHARACTERS = 10240

function policyNamed({ inlinePolicies }: Role, name = ''): InlinePolicy {
  const policy = inlinePolicies.get(keyOf(name))
  if (!policy) throw noSuchEntity(`The role policy with name ${name} cannot be found.`)
  return policy
}

// The sandbox has no users and no groups.
function noUser(_: unknown, { UserName }: { UserName: string | undefined }): never {
  throw noSuchEntity(`The user with name ${UserName} cannot be found.`)
}

function noGroup(_: unknown, { GroupName }: { GroupName: string | undefined }): never {
  throw noSuchEntity(`The group with name ${GroupName} cannot be found.`)
}

export const inlinePolicyActions = {
  PutRolePolicy(account, { RoleName, PolicyName = '', PolicyDocument = '' }) {
    const { inlinePolicies } = roleNamed(account, RoleName, 'write')
    checkPermissionsPolicy(PolicyDocument)
    const key = keyOf(PolicyName)
    const others = [...inlinePolicies.values()].filter(({ name }) => keyOf(name) !== key)
    if (others.reduce((sum, { document }) => sum + sizeOf(document), sizeOf(PolicyDocument)) > MOST_CHARACTERS) {
      throw new ApiError(
        'LimitExceeded',
        `Maximum policy size of ${MOST_CHARACTERS} bytes exceeded for role ${RoleName}`,
        409,
      )
    }
    inlinePolicies.set(key, { name: inlinePolicies.get(key)?.name ?? PolicyName, document: PolicyDocument })
  },

  GetRolePolicy(account, { RoleName, PolicyName }) {
    const role = roleNamed(account, RoleName, 'read')
    const { name, document } = policyNamed(role, PolicyName)
    return { RoleName: role.RoleName, PolicyName: name, PolicyDocument: encodeDocument(document) }
  },

  DeleteRolePolicy(account, { RoleName, PolicyName }) {
    const role = roleNamed(account, RoleName, 'write')
    role.inlinePolicies.delete(keyOf(policyNamed(role, PolicyName).name))
  },

  ListRolePolicies(account, request) {
    const names = [...roleNamed(account, request.RoleName, 'read').inlinePolicies.values()].map(({ name }) => name)
    const { items, ...paging } = page(account, request, names, keyOf)
    return { PolicyNames: items, ...paging }
  },

  PutUserPolicy: noUser,
  GetUserPolicy: noUser,
  DeleteUserPolicy: noUser,
  ListUserPolicies: noUser,
  PutGroupPolicy: noGroup,
  GetGroupPolicy: noGroup,
  DeleteGroupPolicy: noGroup,
  ListGroupPolicies: noGroup,
} satisfies Handlers
