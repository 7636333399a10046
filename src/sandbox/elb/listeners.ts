import type { Action } from '@aws-sdk/client-elastic-load-balancing-v2'
import { ApiError, refuseUnsupported } from '../api/api-error.ts'
import type { Region } from '../ec2/region.ts'
import type { Handlers } from './handlers.ts'
import {
  balancerAt,
  balancersUsing,
  groupAt,
  groupsNamedBy,
  invalid,
  listenerAt,
  listenersIn,
  newArn,
  page,
} from './lookups.ts'
import type { Balancer, Listener } from './records.ts'

const PROTOCOLS = { application: /^HTTPS?$/, network: /^(TCP|TLS|UDP|TCP_UDP)$/, gateway: /^GENEVE$/ }

/** As AWS stores them: a single target group is given in both ways. */
function storedActions(region: Region, balancer: Balancer, actions: readonly Action[] = []): Action[] {
  const stored = actions.map(({ TargetGroupArn: arn, ForwardConfig, ...action }) => {
    const forward = ForwardConfig ?? (arn ? { TargetGroups: [{ TargetGroupArn: arn, Weight: 1 }] } : undefined)
    if (action.Type === 'forward' && !forward)
      throw new ApiError('InvalidLoadBalancerAction', 'A forward action needs a target group')
    const [only, second] = forward?.TargetGroups ?? []
    return { ...action, ForwardConfig: forward, TargetGroupArn: second ? undefined : only?.TargetGroupArn }
  })
  for (const group of groupsNamedBy(stored).map((arn) => groupAt(region, arn))) {
    if (group.VpcId !== (group.VpcId && balancer.VpcId)) {
      throw new ApiError('InvalidConfigurationRequest', `The target group '${group.arn}' is in another VPC`)
    }
    if (!PROTOCOLS[balancer.Type ?? 'application'].test(group.Protocol ?? 'HTTP')) {
      throw new ApiError(
        'IncompatibleProtocols',
        `The protocol of the target group '${group.arn}' does not suit the listener`,
      )
    }
    if (balancersUsing(region, group).some((other) => other !== balancer)) {
      throw new ApiError('TargetGroupAssociationLimit', `Another load balancer uses the target group '${group.arn}'`)
    }
  }
  return stored
}

/** A certificate is taken on trust, if its ARN has the form of one. */
function checked(region: Region, balancer: Balancer, listener: Listener): Listener {
  const { Protocol = 'HTTP', Port, ListenerArn } = listener
  if (!PROTOCOLS[balancer.Type ?? 'application'].test(Protocol))
    throw new ApiError('UnsupportedProtocol', `${Protocol} does not suit this load balancer`)
  if (balancer.listeners.some((other) => other.Port === Port && other.ListenerArn !== ListenerArn)) {
    throw new ApiError('DuplicateListener', 'A listener already exists on this port')
  }
  const isSecure = Protocol === 'HTTPS' || Protocol === 'TLS'
  const [certificate, second] = listener.Certificates ?? []
  if (isSecure && (!certificate || second))
    throw invalid(`A ${Protocol} listener needs exactly one default certificate`)
  if (isSecure && !/^arn:.*certificate\//.test(certificate?.CertificateArn ?? '')) {
    throw new ApiError('CertificateNotFound', `Certificate '${certificate?.CertificateArn}' not found`)
  }
  return {
    ...listener,
    Certificates: isSecure ? listener.Certificates : undefined,
    SslPolicy: isSecure ? (listener.SslPolicy ?? 'ELBSecurityPolicy-2016-08') : undefined,
    DefaultActions: storedActions(region, balancer, listener.DefaultActions),
  }
}

const balancerOf = (region: Region, { LoadBalancerArn }: Listener) => balancerAt(region, LoadBalancerArn)

function ruleAt(region: Region, arn: string | undefined) {
  for (const listener of listenersIn(region)) {
    const rule = listener.rules.find(({ RuleArn }) => RuleArn === arn)
    if (rule) return { listener, rule }
  }
  throw new ApiError('RuleNotFound', 'One or more rules not found')
}

export const listenerActions = {
  CreateListener(region, { Tags, ...request }) {
    if (Tags) refuseUnsupported('ValidationError', { Tags })
    const balancer = balancerAt(region, request.LoadBalancerArn)
    const ListenerArn = newArn(region, `listener/${balancer.arn.split(':loadbalancer/')[1]}`)
    const listener = checked(region, balancer, { ...request, ListenerArn, rules: [], moreCertificates: [] })
    balancer.listeners.push(listener)
    return { Listeners: [listener] }
  },

  DescribeListeners(region, request) {
    const named = request.ListenerArns?.map((arn) => listenerAt(region, arn))
    const { items, NextMarker } = page(region, request, named ?? balancerAt(region, request.LoadBalancerArn).listeners)
    return { Listeners: items, NextMarker }
  },

  ModifyListener(region, request) {
    const listener = listenerAt(region, request.ListenerArn)
    return {
      Listeners: [Object.assign(listener, checked(region, balancerOf(region, listener), { ...listener, ...request }))],
    }
  },

  DeleteListener(region, { ListenerArn }) {
    const listener = listenerAt(region, ListenerArn)
    const balancer = balancerOf(region, listener)
    balancer.listeners = balancer.listeners.filter((each) => each !== listener)
  },

  DescribeListenerCertificates(region, { ListenerArn }) {
    const { Certificates = [], moreCertificates } = listenerAt(region, ListenerArn)
    const more = moreCertificates.map((CertificateArn) => ({ CertificateArn, IsDefault: false }))
    return { Certificates: [...Certificates.map((each) => ({ ...each, IsDefault: true })), ...more] }
  },

  AddListenerCertificates(region, { ListenerArn, Certificates = [] }) {
    const listener = listenerAt(region, ListenerArn)
    const added = Certificates.map(({ CertificateArn = '' }) => CertificateArn)
    listener.moreCertificates = [...new Set([...listener.moreCertificates, ...added])]
    return { Certificates }
  },

  RemoveListenerCertificates(region, { ListenerArn, Certificates = [] }) {
    const listener = listenerAt(region, ListenerArn)
    listener.moreCertificates = listener.moreCertificates.filter(
      (arn) => !Certificates.some((each) => each.CertificateArn === arn),
    )
  },

  CreateRule(region, { ListenerArn, Priority, Conditions, Actions, ...unsupported }) {
    refuseUnsupported('ValidationError', unsupported)
    const listener = listenerAt(region, ListenerArn)
    if (listener.rules.some((rule) => rule.Priority === `${Priority}`)) {
      throw new ApiError('PriorityInUse', `Priority '${Priority}' is currently in use`)
    }
    const rule = {
      ...{ RuleArn: newArn(region, `listener-rule/${ListenerArn?.split(':listener/')[1]}`), Priority: `${Priority}` },
      ...{ Conditions, Actions: storedActions(region, balancerOf(region, listener), Actions), IsDefault: false },
    }
    listener.rules.push(rule)
    return { Rules: [rule] }
  },

  DescribeRules(region, request) {
    const { rules, ListenerArn, DefaultActions: Actions } = listenerAt(region, request.ListenerArn)
    const last = { RuleArn: `${ListenerArn}/default`, Priority: 'default', Conditions: [], Actions, IsDefault: true }
    const { items, NextMarker } = page(region, request, [...rules, last])
    return { Rules: items, NextMarker }
  },

  ModifyRule(region, { RuleArn, Conditions, Actions }) {
    const { listener, rule } = ruleAt(region, RuleArn)
    rule.Actions = storedActions(region, balancerOf(region, listener), Actions ?? rule.Actions)
    rule.Conditions = Conditions ?? rule.Conditions
    return { Rules: [rule] }
  },

  DeleteRule(region, { RuleArn }) {
    const { listener, rule } = ruleAt(region, RuleArn)
    listener.rules = listener.rules.filter((each) => each !== rule)
  },
} satisfies Handlers
