import { stsService } from '../sts/service.ts'
import { exactly } from './filters.ts'
import type { Ec2 } from './service.ts'

/** Every VPC's default group names its owner. That spares STS, which a private endpoint or a stand-in may lack. */
export async function accountOf(ec2: Ec2): Promise<string> {
  const Filters = exactly({ 'group-name': 'default' })
  const groups = await ec2.list('DescribeSecurityGroups', { Filters }, (page) => page.SecurityGroups)
  const [owner, ...others] = new Set(groups.map(({ OwnerId }) => OwnerId))
  return (
    (others.length === 0 && owner) || ((await ec2.api(stsService).call('GetCallerIdentity', {})).Account ?? 'unknown')
  )
}
