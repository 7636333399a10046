import type * as Sdk from '@aws-sdk/client-elastic-load-balancing-v2'
import { vpcs } from '../ec2/vpc.ts'
import type { ResourceKind } from '../resource-kind.ts'
import { uses } from '../resource-kind.ts'
import type { Tagged } from '../tags.ts'
import type { Elb } from './service.ts'
import { elbService, idInArn, ifGone } from './service.ts'
import { elbTags, withElbTags } from './tags.ts'

export type TargetGroup = Sdk.TargetGroup & Tagged

const arnOf = ({ TargetGroupArn = '' }: Sdk.TargetGroup) => TargetGroupArn

export const listTargetGroups = (elb: Elb, which: Sdk.DescribeTargetGroupsInput = {}): Promise<Sdk.TargetGroup[]> =>
  elb.list('DescribeTargetGroups', which, (page) => page.TargetGroups)

/** With their tags. None, if one that is named is missing. */
export const findTargetGroups = async (elb: Elb, which?: Sdk.DescribeTargetGroupsInput): Promise<TargetGroup[]> =>
  withElbTags(elb, (await listTargetGroups(elb, which).catch(ifGone)) ?? [], arnOf)

export const targetGroups: ResourceKind<TargetGroup> = {
  id: 'elb:target-group',
  label: 'target group',
  topic: 'traffic',
  service: elbService,
  idPrefix: 'targetgroup',
  ownership: elbTags<TargetGroup>(arnOf),
  idOf: (group) => idInArn(arnOf(group)),
  nameOf: ({ TargetGroupName }) => TargetGroupName,
  status: () => 'ready',
  listOwned: (session) => findTargetGroups(session.api(elbService)),
  refresh: async (session, group) =>
    (await findTargetGroups(session.api(elbService), { TargetGroupArns: [arnOf(group)] }))[0],
  dependsOn: () => [uses(vpcs, ({ VpcId }) => [VpcId])],
  knownAs: ({ LoadBalancerArns = [] }) => LoadBalancerArns,
  async remove(session, { TargetGroupArn }) {
    await session.api(elbService).call('DeleteTargetGroup', { TargetGroupArn })
  },
}
