import type { _InstanceType } from '@aws-sdk/client-ec2'
import { ignoring, unlessDenied } from '../runtime/errors.ts'
import { exactly } from './filters.ts'
import type { Ec2 } from './service.ts'

/** The zones that offer an instance type. Nothing is known if the credentials may not ask. */
export const zonesOffering = (ec2: Ec2, type: string): Promise<string[] | undefined> =>
  ec2.shared(`zones of ${type}`, (ec2) =>
    ec2
      .list(
        'DescribeInstanceTypeOfferings',
        { LocationType: 'availability-zone', Filters: exactly({ 'instance-type': type }) },
        (page) => page.InstanceTypeOfferings?.flatMap(({ Location }) => Location ?? []),
      )
      .catch(unlessDenied),
  )

/** Why there is no such type to be had there, if that is known. */
export async function whyNotOffered(ec2: Ec2, type: string, zone: string | undefined): Promise<string | undefined> {
  const zones = await zonesOffering(ec2, type)
  if (zones?.length === 0) return `${ec2.region} has no instance type ${type}`
  if (!zones || !zone || zones.includes(zone)) return undefined
  return `the instance type ${type} is not offered in ${zone}, only in ${zones.toSorted().join(', ')}`
}

export type Architecture = 'x86_64' | 'arm64'

/** Where EC2 does not say, as under a policy that allows no such call, the type's name has to do. */
export async function architectureOf(ec2: Ec2, type: string): Promise<Architecture> {
  const [described] = await ec2.shared(`type ${type}`, (ec2) =>
    ec2
      .list('DescribeInstanceTypes', { InstanceTypes: [type as _InstanceType] }, (page) => page.InstanceTypes)
      .catch(unlessDenied)
      .catch(ignoring('InvalidInstanceType', 'InvalidInstanceType.NotFound'))
      .then((types) => types ?? []),
  )
  const supported = described?.ProcessorInfo?.SupportedArchitectures
  const isArm = supported?.some((each) => each.startsWith('arm64')) ?? /^(a1|[a-z]+\d+g[a-z]*)[.-]/.test(type)
  return isArm ? 'arm64' : 'x86_64'
}
