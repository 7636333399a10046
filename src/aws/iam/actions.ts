// Every call that muster makes to IAM. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-iam'
import { once, read, repeatable, statement } from '../runtime/actions.ts'

export const Client = sdk.IAMClient

export const actions = {
  ...statement('ReadRoles', {
    GetGroupPolicy: read(sdk.GetGroupPolicyCommand),
    GetInstanceProfile: read(sdk.GetInstanceProfileCommand),
    GetRole: read(sdk.GetRoleCommand),
    GetRolePolicy: read(sdk.GetRolePolicyCommand),
    GetUserPolicy: read(sdk.GetUserPolicyCommand),
    ListAttachedRolePolicies: read(sdk.ListAttachedRolePoliciesCommand),
    ListGroupPolicies: read(sdk.ListGroupPoliciesCommand),
    ListInstanceProfiles: read(sdk.ListInstanceProfilesCommand),
    ListInstanceProfilesForRole: read(sdk.ListInstanceProfilesForRoleCommand),
    ListPolicies: read(sdk.ListPoliciesCommand),
    ListRolePolicies: read(sdk.ListRolePoliciesCommand),
    ListRoles: read(sdk.ListRolesCommand),
    ListUserPolicies: read(sdk.ListUserPoliciesCommand),
  }),
  ...statement('Roles', {
    AddRoleToInstanceProfile: repeatable(sdk.AddRoleToInstanceProfileCommand),
    AttachRolePolicy: repeatable(sdk.AttachRolePolicyCommand),
    CreateInstanceProfile: once(sdk.CreateInstanceProfileCommand),
    CreateRole: once(sdk.CreateRoleCommand),
    DeleteInstanceProfile: repeatable(sdk.DeleteInstanceProfileCommand),
    DeleteRole: repeatable(sdk.DeleteRoleCommand),
    DeleteRolePermissionsBoundary: repeatable(sdk.DeleteRolePermissionsBoundaryCommand),
    DeleteRolePolicy: repeatable(sdk.DeleteRolePolicyCommand),
    DetachRolePolicy: repeatable(sdk.DetachRolePolicyCommand),
    PutRolePermissionsBoundary: repeatable(sdk.PutRolePermissionsBoundaryCommand),
    PutRolePolicy: repeatable(sdk.PutRolePolicyCommand),
    RemoveRoleFromInstanceProfile: repeatable(sdk.RemoveRoleFromInstanceProfileCommand),
    TagInstanceProfile: repeatable(sdk.TagInstanceProfileCommand),
    TagRole: repeatable(sdk.TagRoleCommand),
    UntagInstanceProfile: repeatable(sdk.UntagInstanceProfileCommand),
    UntagRole: repeatable(sdk.UntagRoleCommand),
    UpdateAssumeRolePolicy: repeatable(sdk.UpdateAssumeRolePolicyCommand),
    UpdateRole: repeatable(sdk.UpdateRoleCommand),
  }),
  ...statement('UserAndGroupPolicies', {
    DeleteGroupPolicy: repeatable(sdk.DeleteGroupPolicyCommand),
    DeleteUserPolicy: repeatable(sdk.DeleteUserPolicyCommand),
    PutGroupPolicy: repeatable(sdk.PutGroupPolicyCommand),
    PutUserPolicy: repeatable(sdk.PutUserPolicyCommand),
  }),
}
