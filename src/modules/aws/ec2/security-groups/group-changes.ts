import type { SecurityGroup } from '@aws-sdk/client-ec2'
import type { Ec2 } from '../../../../aws/ec2/service.ts'
import { ignoring, refusedWith } from '../../../../aws/runtime/errors.ts'
import type { Aws } from '../../aws-module.ts'
import { type Change, isOurs } from '../../lifecycle.ts'
import { compareRules, describeRule, permissionOf, type Rule, rulesIn } from './group-rules.ts'

type Edit = (
  ec2: Ec2,
  input: { GroupId: string | undefined; IpPermissions: ReturnType<typeof permissionOf>[] },
) => Promise<unknown>

interface Direction {
  readonly word: 'from' | 'to'
  readonly field: 'IpPermissions' | 'IpPermissionsEgress'
  readonly allow: Edit
  readonly revoke: Edit
  readonly reword: Edit
}

export const INBOUND: Direction = {
  word: 'from',
  field: 'IpPermissions',
  allow: (ec2, input) => ec2.call('AuthorizeSecurityGroupIngress', input),
  revoke: (ec2, input) => ec2.call('RevokeSecurityGroupIngress', input),
  reword: (ec2, input) => ec2.call('UpdateSecurityGroupRuleDescriptionsIngress', input),
}

export const OUTBOUND: Direction = {
  word: 'to',
  field: 'IpPermissionsEgress',
  allow: (ec2, input) => ec2.call('AuthorizeSecurityGroupEgress', input),
  revoke: (ec2, input) => ec2.call('RevokeSecurityGroupEgress', input),
  reword: (ec2, input) => ec2.call('UpdateSecurityGroupRuleDescriptionsEgress', input),
}

/** New rules come first, so that narrowing a rule never cuts a link that both allow. */
export function ruleChanges(
  aws: Aws,
  group: SecurityGroup,
  direction: Direction,
  wanted: readonly Rule[],
  purge: boolean,
): Change[] {
  const { missing, extra, reworded } = compareRules(rulesIn(group[direction.field]), wanted)
  const listed = (rules: Rule[]) => rules.map((rule) => describeRule(rule, direction.word)).join(', ')
  const mayPurge = purge && isOurs(aws, group)
  if (purge && !mayPurge && extra.length > 0) {
    aws.task.warn(
      `this stack did not create the security group ${group.GroupName}, so its other rules stay: ${listed(extra)}`,
    )
  }

  // A call is refused whole if another run, or a lost reply, has already done part of it.
  async function apply(edit: Edit, rules: Rule[]) {
    const done = ['InvalidPermission.Duplicate', 'InvalidPermission.NotFound']
    const send = (some: Rule[]) => edit(aws.ec2, { GroupId: group.GroupId, IpPermissions: some.map(permissionOf) })
    await send(rules).catch(async (error) => {
      if (!refusedWith(error, ...done)) throw error
      for (const rule of rules) await send([rule]).catch(ignoring(...done))
    })
  }

  const edits = { allow: missing, reword: isOurs(aws, group) ? reworded : [], revoke: mayPurge ? extra : [] }
  return (['allow', 'reword', 'revoke'] as const)
    .filter((verb) => edits[verb].length > 0)
    .map((verb) => ({ what: `${verb} ${listed(edits[verb])}`, apply: () => apply(direction[verb], edits[verb]) }))
}
