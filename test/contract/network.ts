import { refusal } from '../support/ec2.ts'
import type { Clause } from './clause.ts'

export const networkClauses: Clause[] = [
  {
    says: 'a VPC comes with a group and a main route table, and goes only after its subnets',
    async observe({ client, network }) {
      const { VpcId, SubnetId } = await network()
      const Filters = [{ Name: 'vpc-id', Values: [VpcId] }]
      const parts = async () => [
        ...(await client.describeSecurityGroups({ Filters })).SecurityGroups.map(({ GroupName }) => GroupName),
        ...(await client.describeRouteTables({ Filters })).RouteTables.map(({ Routes }) => Routes[0].GatewayId),
      ]
      const before = [await parts(), await refusal(client.deleteVpc({ VpcId }))]
      await client.deleteSubnet({ SubnetId })
      return [...before, await refusal(client.deleteVpc({ VpcId })), await parts()]
    },
    ec2: [['default', 'local'], 'DependencyViolation', 'accepted', []],
  },
  {
    says: 'a subnet lies within its VPC and overlaps no other',
    async observe({ client, network }) {
      const { VpcId } = await network()
      const add = (CidrBlock) => refusal(client.createSubnet({ VpcId, CidrBlock }))
      return [await add('10.2.0.0/24'), await add('10.1.1.128/25'), await add('10.1.2.0/24')]
    },
    ec2: ['InvalidSubnet.Range', 'InvalidSubnet.Conflict', 'accepted'],
  },
  {
    says: 'a subnet cannot be deleted while it has an instance',
    async observe({ client, network, launch }) {
      const { SubnetId } = await network()
      await launch({ SubnetId })
      return refusal(client.deleteSubnet({ SubnetId }))
    },
    ec2: 'DependencyViolation',
    moto: 'accepted',
  },
  {
    says: 'a gateway must be detached before it is deleted',
    async observe({ client, network, gateway }) {
      const attachment = await gateway((await network()).VpcId)
      const remove = () => refusal(client.deleteInternetGateway(attachment))
      const detach = () => refusal(client.detachInternetGateway(attachment))
      return [await remove(), await detach(), await detach(), await remove()]
    },
    ec2: ['DependencyViolation', 'accepted', 'Gateway.NotAttached', 'accepted'],
  },
  {
    says: 'a gateway cannot be detached while an instance has a public address',
    async observe({ client, network, gateway, launch }) {
      const { VpcId, SubnetId } = await network()
      const attachment = await gateway(VpcId)
      await launch({ NetworkInterfaces: [{ DeviceIndex: 0, SubnetId, AssociatePublicIpAddress: true }] })
      return refusal(client.detachInternetGateway(attachment))
    },
    ec2: 'DependencyViolation',
    moto: 'accepted',
  },
  {
    says: 'a route table has one route to a destination, and goes only when unassociated',
    async observe({ client, network, gateway }) {
      const { VpcId, SubnetId } = await network()
      const { InternetGatewayId: GatewayId } = await gateway(VpcId)
      const { RouteTableId } = (await client.createRouteTable({ VpcId })).RouteTable
      const route = () => refusal(client.createRoute({ RouteTableId, GatewayId, DestinationCidrBlock: '0.0.0.0/0' }))
      const { AssociationId } = await client.associateRouteTable({ RouteTableId, SubnetId })
      const before = [await route(), await route(), await refusal(client.deleteRouteTable({ RouteTableId }))]
      await client.disassociateRouteTable({ AssociationId })
      return [...before, await refusal(client.deleteRouteTable({ RouteTableId }))]
    },
    ec2: ['accepted', 'RouteAlreadyExists', 'DependencyViolation', 'accepted'],
  },
  {
    says: "an Elastic IP becomes its instance's public address",
    async observe({ client, launch, instance }) {
      const InstanceId = await launch()
      const { AllocationId, PublicIp } = await client.allocateAddress({ Domain: 'vpc' })
      await client.associateAddress({ AllocationId, InstanceId })
      const [address] = (await client.describeAddresses({ AllocationIds: [AllocationId] })).Addresses
      return [(await instance(InstanceId)).PublicIpAddress === PublicIp, address.InstanceId === InstanceId]
    },
    ec2: [true, true],
  },
  {
    says: 'an attached volume cannot be deleted, and survives its instance',
    async observe({ client, launch }) {
      const InstanceId = await launch({ Placement: { AvailabilityZone: 'us-east-1a' } })
      const { VolumeId } = await client.createVolume({ AvailabilityZone: 'us-east-1a', Size: 1 })
      await client.attachVolume({ VolumeId, InstanceId, Device: '/dev/sdf' })
      const answer = await refusal(client.deleteVolume({ VolumeId }))
      await client.terminateInstances({ InstanceIds: [InstanceId] })
      return [answer, (await client.describeVolumes({ VolumeIds: [VolumeId] })).Volumes[0].State]
    },
    ec2: ['VolumeInUse', 'available'],
  },
]
