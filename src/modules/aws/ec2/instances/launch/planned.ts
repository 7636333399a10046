import type { Filter, Instance, Subnet } from '@aws-sdk/client-ec2'
import { admitsTags } from '../../../../../aws/ec2/filters.ts'
import { instances } from '../../../../../aws/ec2/instance.ts'
import { subnets } from '../../../../../aws/ec2/subnet.ts'
import { placeholderAddress, placeholderId, plannedArn } from '../../../../../aws/placeholders.ts'
import { type Tags, tagList, tagsOf } from '../../../../../aws/tags.ts'
import type { Aws } from '../../../aws-module.ts'
import { planned, rememberPlanned } from '../../../named.ts'
import { firstInterfaceOf, groupsOf, type Resolved } from '../blueprint.ts'

/** Stands for the one that a template or an interface decides. Later tasks may build on it, and no plan lists it. */
function unknownSubnet({ ec2, task }: Aws): Subnet {
  const SubnetId = placeholderId('subnet')
  const resource: Subnet = { SubnetId, VpcId: placeholderId('vpc'), AvailabilityZone: `${ec2.region}a` }
  task.cloud.ledger.planned.set(SubnetId, { kind: subnets, resource, dryRun: true })
  return resource
}

/** An instance as it would be once running, so that the tasks after a launch can be planned too. */
export function plannedInstance(aws: Aws, resolved: Resolved, tags: Tags): Instance {
  const { request, subnet = unknownSubnet(aws), getsPublicAddress } = resolved
  const PrivateIpAddress = placeholderAddress()
  const PublicIpAddress = getsPublicAddress ? placeholderAddress() : undefined
  const Groups = groupsOf(request).map((GroupId) => ({ GroupId, GroupName: GroupId }))
  const { Name } = request.IamInstanceProfile ?? {}
  const place = { SubnetId: subnet.SubnetId, VpcId: subnet.VpcId, PrivateIpAddress, PrivateDnsName: PrivateIpAddress }
  const instance: Instance = {
    ...place,
    InstanceId: placeholderId('i'),
    ImageId: request.ImageId,
    InstanceType: request.InstanceType,
    Architecture: resolved.architecture,
    KeyName: request.KeyName,
    InstanceLifecycle: request.InstanceMarketOptions && 'spot',
    IamInstanceProfile: Name ? { Arn: plannedArn('instance-profile', '/', Name) } : request.IamInstanceProfile,
    AmiLaunchIndex: 0,
    LaunchTime: new Date(),
    State: { Code: 16, Name: 'running' },
    Placement: {
      AvailabilityZone: subnet.AvailabilityZone,
      Tenancy: request.Placement?.Tenancy ?? 'default',
      GroupName: request.Placement?.GroupName,
    },
    PublicIpAddress,
    PublicDnsName: PublicIpAddress ?? '',
    SecurityGroups: Groups,
    NetworkInterfaces: [
      {
        ...place,
        Groups,
        NetworkInterfaceId: firstInterfaceOf(request)?.NetworkInterfaceId ?? placeholderId('eni'),
        Association: PublicIpAddress ? { PublicIp: PublicIpAddress } : undefined,
      },
    ],
    RootDeviceName: '/dev/sda1',
    RootDeviceType: 'ebs',
    BlockDeviceMappings: [
      {
        DeviceName: '/dev/sda1',
        Ebs: { VolumeId: placeholderId('vol'), Status: 'attached', DeleteOnTermination: true },
      },
    ],
    Tags: tagList(tags),
  }
  aws.task.cloud.instances.learn(instance, { planned: true })
  rememberPlanned(aws, instances, instance)
  return instance
}

/** The planned instances that a look-up would find, judged by their id, state and tags. */
export function plannedMatching(aws: Aws, filters: readonly Filter[]): Instance[] {
  const allows = (name: string, value = '') =>
    filters.every(({ Name, Values }) => Name !== name || Values?.includes(value))
  return planned(aws, instances).filter(
    (each) =>
      allows('instance-id', each.InstanceId) &&
      allows('instance-state-name', 'running') &&
      admitsTags(filters, tagsOf(each)),
  )
}
