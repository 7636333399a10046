import { refuseUnsupported } from '../api/api-error.ts'
import { newCapitalId } from '../api/ids.ts'
import { alreadyExists, deleteConflict, limitExceeded, noSuchEntity } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { listedUnder, roleNamed } from './lookups.ts'
import { policyAt } from './managed-policies.ts'
import { encodeDocument, sizeOf, storedTrustPolicy } from './policy-document.ts'
import { keyOf, type Role } from './records.ts'
import { mergedTags, shownTags } from './tags.ts'

const LONGEST_TRUST_POLICY = 2048

/** All that an instance profile tells of its role. */
export const briefRole = (role: Role) => ({ ...role, AssumeRolePolicyDocument: encodeDocument(role.trustPolicy) })

const listedRole = (role: Role) => ({
  ...briefRole(role),
  Description: role.description || undefined,
  MaxSessionDuration: role.maxSessionDuration,
})

const unlistedParts = (role: Role) => ({
  Tags: shownTags(role),
  PermissionsBoundary: role.boundaryArn
    ? // IAM says "Policy", though the SDK's type has only another word.
      { PermissionsBoundaryType: 'Policy' as 'PermissionsBoundaryPolicy', PermissionsBoundaryArn: role.boundaryArn }
    : undefined,
})

const wholeRole = (role: Role) => ({ ...listedRole(role), ...unlistedParts(role), RoleLastUsed: {} })

function readTrustPolicy(document: string): string {
  const stored = storedTrustPolicy(document)
  if (sizeOf(document) > LONGEST_TRUST_POLICY) throw limitExceeded('ACLSizePerRole', LONGEST_TRUST_POLICY)
  return stored
}

export const roleActions = {
  CreateRole({ id, iam, world }, { RoleName = '', Path = '/', AssumeRolePolicyDocument = '', ...request }) {
    const { Description, MaxSessionDuration = 3600, PermissionsBoundary, Tags, ...unsupported } = request
    refuseUnsupported('InvalidInput', unsupported)
    const role: Role = {
      RoleName,
      RoleId: newCapitalId('AROA'),
      Path,
      Arn: `arn:aws:iam::${id}:role${Path}${RoleName}`,
      CreateDate: world.clock.date(),
      createdAt: world.clock.now(),
      trustPolicy: readTrustPolicy(AssumeRolePolicyDocument),
      description: Description,
      maxSessionDuration: MaxSessionDuration,
      boundaryArn: PermissionsBoundary && policyAt(PermissionsBoundary).Arn,
      tags: mergedTags('role', [], Tags),
      attachedArns: new Set(),
      inlinePolicies: new Map(),
    }
    if (iam.roles.has(keyOf(RoleName))) throw alreadyExists(`Role with name ${RoleName} already exists.`)
    iam.roles.set(keyOf(RoleName), role)
    return {
      Role: { ...role, ...unlistedParts(role), AssumeRolePolicyDocument: encodeDocument(AssumeRolePolicyDocument) },
    }
  },

  GetRole: (account, { RoleName }) => ({ Role: wholeRole(roleNamed(account, RoleName, 'read')) }),

  ListRoles(account, request) {
    const roles = listedUnder(account, account.iam.roles, request.PathPrefix)
    const { items, ...paging } = page(account, request, roles, ({ RoleName }) => keyOf(RoleName))
    return { Roles: items.map(listedRole), ...paging }
  },

  UpdateRole(account, { RoleName, Description, MaxSessionDuration, ...unsupported }) {
    refuseUnsupported('InvalidInput', unsupported)
    const role = roleNamed(account, RoleName, 'write')
    role.description = Description ?? role.description
    role.maxSessionDuration = MaxSessionDuration ?? role.maxSessionDuration
  },

  UpdateRoleDescription(account, { RoleName, Description }) {
    const role = roleNamed(account, RoleName, 'write')
    role.description = Description
    return { Role: listedRole(role) }
  },

  UpdateAssumeRolePolicy(account, { RoleName, PolicyDocument = '' }) {
    roleNamed(account, RoleName, 'write').trustPolicy = readTrustPolicy(PolicyDocument)
  },

  PutRolePermissionsBoundary(account, { RoleName, PermissionsBoundary }) {
    roleNamed(account, RoleName, 'write').boundaryArn = policyAt(PermissionsBoundary).Arn
  },

  DeleteRolePermissionsBoundary(account, { RoleName }) {
    const role = roleNamed(account, RoleName, 'write')
    if (!role.boundaryArn) throw noSuchEntity(`The role ${RoleName} has no permissions boundary.`)
    role.boundaryArn = undefined
  },

  DeleteRole(account, { RoleName }) {
    const role = roleNamed(account, RoleName, 'write')
    if ([...account.iam.profiles.values()].some((profile) => profile.role === role)) {
      throw deleteConflict('Cannot delete entity, must remove roles from instance profile first.')
    }
    if (role.attachedArns.size) throw deleteConflict('Cannot delete entity, must detach all policies first.')
    if (role.inlinePolicies.size) throw deleteConflict('Cannot delete entity, must delete policies first.')
    account.iam.roles.delete(keyOf(role.RoleName))
  },
} satisfies Handlers
