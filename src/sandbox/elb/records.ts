// What the sandbox stores of load balancing. Capitalised fields go on the wire; the others are bookkeeping.
import type * as Sdk from '@aws-sdk/client-elastic-load-balancing-v2'
import type { NetworkInterface } from '../ec2/records.ts'

export interface Entity {
  readonly arn: string
  readonly madeAt: number
  tags: Sdk.Tag[]
  readonly attributes: Map<string, string>
}

export interface Balancer extends Entity, Sdk.LoadBalancer {
  interfaces: NetworkInterface[]
  listeners: Listener[]
}

export interface Listener extends Sdk.Listener {
  rules: Sdk.Rule[]
  moreCertificates: string[]
}

export interface Target {
  readonly Id: string
  readonly Port: number | undefined
  readonly registeredAt: number
  isDraining: boolean
  /** What its health checks have shown, where there are machines to ask. */
  checked?: Sdk.TargetHealth
  /** The requests that it has not answered yet. */
  underWay: number
}

export interface TargetGroup extends Entity, Sdk.TargetGroup {
  targets: Target[]
}

/** By their ARNs. */
export const emptyElb = () => ({ balancers: new Map<string, Balancer>(), groups: new Map<string, TargetGroup>() })
