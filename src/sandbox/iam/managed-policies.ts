import { createHash } from 'node:crypto'
import type { Account } from '../api/accounts.ts'
import { AWS_POLICY_ARNS } from './catalogue.ts'
import { invalidInput, limitExceeded, noSuchEntity } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { roleNamed } from './lookups.ts'

const MOST_ATTACHED = 10
const PUBLISHED = new Date('2020-01-01T00:00:00Z')
const POLICY_ARN = /^arn:aws:iam::(aws|\d{12}):policy(\/(?:[!-~]+\/)?)([\w+=,.@-]+)$/

/** An account's own policy is taken to exist, as the sandbox makes none and a rehearsal pretends that it is there. */
export function policyAt(Arn = '') {
  const [, owner, Path = '', PolicyName] = POLICY_ARN.exec(Arn) ?? []
  if (!PolicyName) throw invalidInput(`ARN ${Arn} is not valid.`)
  if (owner === 'aws' && !AWS_POLICY_ARNS.includes(Arn)) {
    throw noSuchEntity(`Policy ${Arn} does not exist or is not attachable.`)
  }
  return { Arn, Path, PolicyName }
}

function policyView({ iam }: Account, arn: string | undefined) {
  const policy = policyAt(arn)
  const roles = [...iam.roles.values()]
  return {
    ...policy,
    PolicyId: `ANPA${createHash('sha256').update(policy.Arn).digest('hex').slice(0, 17).toUpperCase()}`,
    DefaultVersionId: 'v1',
    IsAttachable: true,
    AttachmentCount: roles.filter(({ attachedArns }) => attachedArns.has(policy.Arn)).length,
    PermissionsBoundaryUsageCount: roles.filter(({ boundaryArn }) => boundaryArn === policy.Arn).length,
    CreateDate: PUBLISHED,
    UpdateDate: PUBLISHED,
  }
}

/** The account's own policies are known only by their use. */
function ownPolicyArns({ iam }: Account): string[] {
  const used = [...iam.roles.values()].flatMap((role) => [...role.attachedArns, role.boundaryArn ?? []].flat())
  return [...new Set(used)].filter((arn) => !AWS_POLICY_ARNS.includes(arn))
}

export const managedPolicyActions = {
  GetPolicy: (account, { PolicyArn }) => ({ Policy: policyView(account, PolicyArn) }),

  ListPolicies(account, { Scope, OnlyAttached, PolicyUsageFilter, PathPrefix = '/', ...request }) {
    const arns = [...(Scope === 'AWS' ? [] : ownPolicyArns(account)), ...(Scope === 'Local' ? [] : AWS_POLICY_ARNS)]
    const policies = arns
      .map((arn) => policyView(account, arn))
      .filter(({ Path, AttachmentCount: attached, PermissionsBoundaryUsageCount: bounding }) => {
        const uses = { PermissionsPolicy: attached, PermissionsBoundary: bounding }
        const wanted = PolicyUsageFilter ? uses[PolicyUsageFilter] > 0 : !OnlyAttached || attached + bounding > 0
        return wanted && Path.startsWith(PathPrefix)
      })
    const { items, ...paging } = page(account, request, policies, ({ Arn }) => Arn)
    return { Policies: items, ...paging }
  },

  AttachRolePolicy(account, { RoleName, PolicyArn }) {
    const { attachedArns } = roleNamed(account, RoleName, 'write')
    const { Arn } = policyAt(PolicyArn)
    if (!attachedArns.has(Arn) && attachedArns.size >= MOST_ATTACHED)
      throw limitExceeded('PoliciesPerRole', MOST_ATTACHED)
    attachedArns.add(Arn)
  },

  DetachRolePolicy(account, { RoleName, PolicyArn }) {
    const { attachedArns } = roleNamed(account, RoleName, 'write')
    if (!attachedArns.delete(policyAt(PolicyArn).Arn)) throw noSuchEntity(`Policy ${PolicyArn} was not found.`)
  },

  ListAttachedRolePolicies(account, { RoleName, PathPrefix = '/', ...request }) {
    const { attachedArns } = roleNamed(account, RoleName, 'read')
    const policies = [...attachedArns].map((arn) => policyAt(arn)).filter(({ Path }) => Path.startsWith(PathPrefix))
    const { items, ...paging } = page(account, request, policies, ({ Arn }) => Arn)
    return { AttachedPolicies: items.map(({ Arn, PolicyName }) => ({ PolicyArn: Arn, PolicyName })), ...paging }
  },
} satisfies Handlers
