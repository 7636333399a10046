// Every call that muster makes to Elastic Load Balancing. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-elastic-load-balancing-v2'
import { once, read, repeatable, statement } from '../runtime/actions.ts'

export const Client = sdk.ElasticLoadBalancingV2Client

export const actions = {
  ...statement('ReadBalancers', {
    DescribeListenerCertificates: read(sdk.DescribeListenerCertificatesCommand),
    DescribeListeners: read(sdk.DescribeListenersCommand),
    DescribeLoadBalancerAttributes: read(sdk.DescribeLoadBalancerAttributesCommand),
    DescribeLoadBalancers: read(sdk.DescribeLoadBalancersCommand),
    DescribeRules: read(sdk.DescribeRulesCommand),
    DescribeTags: read(sdk.DescribeTagsCommand),
    DescribeTargetGroupAttributes: read(sdk.DescribeTargetGroupAttributesCommand),
    DescribeTargetGroups: read(sdk.DescribeTargetGroupsCommand),
    DescribeTargetHealth: read(sdk.DescribeTargetHealthCommand),
  }),
  ...statement('Balancers', {
    AddListenerCertificates: repeatable(sdk.AddListenerCertificatesCommand),
    AddTags: repeatable(sdk.AddTagsCommand),
    CreateListener: once(sdk.CreateListenerCommand),
    CreateLoadBalancer: once(sdk.CreateLoadBalancerCommand),
    CreateRule: once(sdk.CreateRuleCommand),
    CreateTargetGroup: once(sdk.CreateTargetGroupCommand),
    DeleteListener: repeatable(sdk.DeleteListenerCommand),
    DeleteLoadBalancer: repeatable(sdk.DeleteLoadBalancerCommand),
    DeleteRule: repeatable(sdk.DeleteRuleCommand),
    DeleteTargetGroup: repeatable(sdk.DeleteTargetGroupCommand),
    DeregisterTargets: repeatable(sdk.DeregisterTargetsCommand),
    ModifyListener: repeatable(sdk.ModifyListenerCommand),
    ModifyLoadBalancerAttributes: repeatable(sdk.ModifyLoadBalancerAttributesCommand),
    ModifyRule: repeatable(sdk.ModifyRuleCommand),
    ModifyTargetGroup: repeatable(sdk.ModifyTargetGroupCommand),
    ModifyTargetGroupAttributes: repeatable(sdk.ModifyTargetGroupAttributesCommand),
    RegisterTargets: repeatable(sdk.RegisterTargetsCommand),
    RemoveListenerCertificates: repeatable(sdk.RemoveListenerCertificatesCommand),
    RemoveTags: repeatable(sdk.RemoveTagsCommand),
    SetIpAddressType: repeatable(sdk.SetIpAddressTypeCommand),
    SetSecurityGroups: repeatable(sdk.SetSecurityGroupsCommand),
    SetSubnets: repeatable(sdk.SetSubnetsCommand),
  }),
}
