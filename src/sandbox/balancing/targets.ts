// A load balancer's way to its targets.
import type { Duplex } from 'node:stream'
import { connect as connectTls } from 'node:tls'
import type { Region } from '../ec2/region.ts'
import type { Balancer, Target, TargetGroup } from '../elb/records.ts'
import { healthOf, instanceOf } from '../elb/targets.ts'
import { partyOf } from '../network/parties.ts'
import type { Ways } from '../network/ways.ts'

export interface Front {
  readonly ways: Ways
  readonly region: Region
  readonly balancer: Balancer
}

export const partyOfBalancer = ({ region, balancer }: Front) =>
  partyOf(region, `the load balancer ${balancer.LoadBalancerName}`, balancer.interfaces)

export const connectToTarget = (front: Front, group: TargetGroup, target: Target, port = target.Port ?? 0) =>
  front.ways.connect(instanceOf(front.region, group, target.Id)?.id ?? target.Id, port, partyOfBalancer(front))

const turns = new WeakMap<TargetGroup, number>()

/** The healthy ones in turn. As on AWS, when none is healthy, all get traffic. */
export function nextTarget({ region }: Front, group: TargetGroup): Target | undefined {
  const inState = (states: RegExp) =>
    group.targets.filter((each) => states.test(healthOf(region, group, each).State ?? ''))
  const healthy = inState(/^healthy$/)
  const pool = healthy.length > 0 ? healthy : inState(/^(unhealthy|initial)$/)
  const turn = turns.get(group) ?? 0
  turns.set(group, turn + 1)
  return pool[turn % pool.length]
}

/** Connects for a client, and keeps the target from finishing its draining until that connection closes. */
export async function borrow(front: Front, group: TargetGroup, target: Target): Promise<Duplex> {
  target.underWay++
  try {
    return (await connectToTarget(front, group, target)).once('close', () => target.underWay--)
  } catch (error) {
    target.underWay--
    throw error
  }
}

export const speaking = (protocol: string | undefined, far: Duplex): Duplex =>
  // A load balancer never checks its targets' certificates.
  protocol === 'HTTPS' || protocol === 'TLS' ? connectTls({ socket: far, rejectUnauthorized: false }) : far
