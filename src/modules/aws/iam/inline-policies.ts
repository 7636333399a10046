import { ifMissing, inlinePolicyNames } from '../../../aws/iam/role.ts'
import type { Iam } from '../../../aws/iam/service.ts'

/** The policies that are written into one role, user or group. */
export interface InlinePolicies {
  names(): Promise<string[]>
  get(PolicyName: string): Promise<{ PolicyDocument?: string | undefined }>
  put(PolicyName: string, PolicyDocument: string): Promise<unknown>
  delete(PolicyName: string): Promise<unknown>
}

export const INLINE_POLICIES = {
  role: (iam: Iam, RoleName: string): InlinePolicies => ({
    names: () => inlinePolicyNames(iam, RoleName),
    get: (PolicyName) => iam.call('GetRolePolicy', { RoleName, PolicyName }),
    put: (PolicyName, PolicyDocument) => iam.call('PutRolePolicy', { RoleName, PolicyName, PolicyDocument }),
    delete: (PolicyName) => iam.call('DeleteRolePolicy', { RoleName, PolicyName }),
  }),
  user: (iam: Iam, UserName: string): InlinePolicies => ({
    names: () => iam.list('ListUserPolicies', { UserName }, (page) => page.PolicyNames),
    get: (PolicyName) => iam.call('GetUserPolicy', { UserName, PolicyName }),
    put: (PolicyName, PolicyDocument) => iam.call('PutUserPolicy', { UserName, PolicyName, PolicyDocument }),
    delete: (PolicyName) => iam.call('DeleteUserPolicy', { UserName, PolicyName }),
  }),
  group: (iam: Iam, GroupName: string): InlinePolicies => ({
    names: () => iam.list('ListGroupPolicies', { GroupName }, (page) => page.PolicyNames),
    get: (PolicyName) => iam.call('GetGroupPolicy', { GroupName, PolicyName }),
    put: (PolicyName, PolicyDocument) => iam.call('PutGroupPolicy', { GroupName, PolicyName, PolicyDocument }),
    delete: (PolicyName) => iam.call('DeleteGroupPolicy', { GroupName, PolicyName }),
  }),
}

/** The documents by their names. */
export async function readAll(policies: InlinePolicies): Promise<Map<string, string>> {
  const entries = (await policies.names()).map(async (name) => {
    const document = (await policies.get(name).catch(ifMissing))?.PolicyDocument
    return document === undefined ? [] : [[name, document] as const]
  })
  return new Map((await Promise.all(entries)).flat())
}
