import { elbApplicationLb } from './elb-application-lb.ts'
import { elbApplicationLbInfo, elbNetworkLbInfo, elbTargetGroupInfo, elbTargetInfo } from './elb-info.ts'
import { elbNetworkLb } from './elb-network-lb.ts'
import { elbTarget } from './elb-target.ts'
import { elbTargetGroup } from './elb-target-group.ts'

export const elbModules = [
  elbTargetGroup,
  elbTargetGroupInfo,
  elbApplicationLb,
  elbApplicationLbInfo,
  elbNetworkLb,
  elbNetworkLbInfo,
  elbTarget,
  elbTargetInfo,
]
