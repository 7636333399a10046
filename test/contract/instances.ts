import { refusal, tagged, tagsOf } from '../support/ec2.ts'
import type { Clause } from './clause.ts'
import { UNKNOWN_ID } from './clause.ts'

export const instanceClauses: Clause[] = [
  {
    says: 'a launch replies pending, with its tags and a private address, and later runs',
    async observe({ run, instance }) {
      const [made] = (await run({ tags: { Name: 'a <&> "é"' } })).Instances
      const later = await instance(made.InstanceId)
      return [made.State.Name, tagsOf(made).Name, made.PrivateIpAddress === later.PrivateIpAddress, later.State]
    },
    ec2: ['pending', 'a <&> "é"', true, { Code: 16, Name: 'running' }],
  },
  {
    says: 'a launch gives up to MaxCount',
    observe: async ({ run }) => (await run({ MaxCount: 3 })).Instances.length,
    ec2: 3,
    moto: 1,
  },
  {
    says: 'the same client token launches nothing new, and refuses other arguments',
    async observe({ launch, unique: ClientToken }) {
      const [first, second] = [await launch({ ClientToken }), await launch({ ClientToken })]
      return [first === second, await refusal(launch({ ClientToken, InstanceType: 't3.small' }))]
    },
    ec2: [true, 'IdempotentParameterMismatch'],
    moto: [false, 'accepted'],
  },
  {
    says: 'a client token launches again in another zone',
    async observe({ launch, unique: ClientToken }) {
      const inZone = (AvailabilityZone) => launch({ ClientToken, Placement: { AvailabilityZone } })
      return (await inZone('us-east-1a')) === (await inZone('us-east-1b'))
    },
    ec2: false,
  },
  {
    says: 'a launch refuses an unknown group or subnet',
    observe: async ({ launch }) => [
      await refusal(launch({ SecurityGroupIds: ['sg-0000000000000000a'] })),
      await refusal(launch({ SubnetId: 'subnet-0000000000000000a' })),
    ],
    ec2: ['InvalidGroup.NotFound', 'InvalidSubnetID.NotFound'],
  },
  {
    says: 'a launch refuses an unknown key, a long token and more than 16 KB of user data',
    observe: async ({ launch }) => [
      await refusal(launch({ KeyName: 'nobody' })),
      await refusal(launch({ ClientToken: 'x'.repeat(65) })),
      await refusal(launch({ UserData: btoa('x'.repeat(16 * 1024 + 1)) })),
    ],
    ec2: ['InvalidKeyPair.NotFound', 'InvalidParameterValue', 'InvalidParameterValue'],
    moto: ['accepted', 'accepted', 'accepted'],
  },
  {
    says: 'only a default subnet, or asking, gives a public address',
    async observe({ launch, instance, network }) {
      const { SubnetId } = await network()
      const asking = { NetworkInterfaces: [{ DeviceIndex: 0, SubnetId, AssociatePublicIpAddress: true }] }
      const isPublic = async (input) => 'PublicIpAddress' in (await instance(await launch(input)))
      return [await isPublic({}), await isPublic({ SubnetId }), await isPublic(asking)]
    },
    ec2: [true, false, true],
  },
  {
    says: 'stop and start keep the private address and change the public one',
    async observe({ client, launch, instance }) {
      const InstanceIds = [await launch()]
      const before = await instance(InstanceIds[0])
      const [{ CurrentState }] = (await client.stopInstances({ InstanceIds })).StoppingInstances
      const stopped = await instance(InstanceIds[0])
      await client.startInstances({ InstanceIds })
      const after = await instance(InstanceIds[0])
      const kept = ['PrivateIpAddress', 'PublicIpAddress'].map((field) => before[field] === after[field])
      return [CurrentState.Name, stopped.State.Name, 'PublicIpAddress' in stopped, after.State.Name, ...kept]
    },
    ec2: ['stopping', 'stopped', false, 'running', true, false],
  },
  {
    says: 'termination can be repeated, and the instance stays listed with its tags',
    async observe({ client, launch, instances, mine }) {
      const InstanceIds = [await launch()]
      await client.terminateInstances({ InstanceIds })
      const again = await refusal(client.terminateInstances({ InstanceIds }))
      return [again, (await instances({ Filters: [mine] })).map(({ State }) => State.Name)]
    },
    ec2: ['accepted', ['terminated']],
  },
  {
    says: 'a terminated instance cannot be stopped',
    async observe({ client, launch }) {
      const InstanceIds = [await launch()]
      await client.terminateInstances({ InstanceIds })
      return refusal(client.stopInstances({ InstanceIds }))
    },
    ec2: 'IncorrectInstanceState',
    moto: 'accepted',
  },
  {
    says: 'one unknown id saves a whole batch from termination',
    async observe({ client, launch, instance }) {
      const id = await launch()
      return [
        await refusal(client.terminateInstances({ InstanceIds: [id, UNKNOWN_ID] })),
        (await instance(id)).State.Name,
      ]
    },
    ec2: ['InvalidInstanceID.NotFound', 'running'],
  },
  {
    says: 'protection holds until it is lifted',
    async observe({ client, launch }) {
      const InstanceId = await launch()
      const terminateWith = async (Value) => {
        await client.modifyInstanceAttribute({ InstanceId, DisableApiTermination: { Value } })
        return refusal(client.terminateInstances({ InstanceIds: [InstanceId] }))
      }
      return [await terminateWith(true), await terminateWith(false)]
    },
    ec2: ['OperationNotPermitted', 'accepted'],
  },
  {
    says: 'protection set at launch saves the batch in its own zone only',
    async observe({ client, launch, instance }) {
      const inZone = (AvailabilityZone, more?) => launch({ Placement: { AvailabilityZone }, ...more })
      const ids = [
        await inZone('us-east-1a'),
        await inZone('us-east-1a', { DisableApiTermination: true }),
        await inZone('us-east-1b'),
      ]
      const answer = await refusal(client.terminateInstances({ InstanceIds: ids }))
      return [answer, ...(await Promise.all(ids.map(instance))).map(({ State }) => State.Name)]
    },
    ec2: ['OperationNotPermitted', 'running', 'running', 'terminated'],
    moto: ['accepted', 'terminated', 'terminated', 'terminated'],
  },
  {
    says: 'user data comes back in base64',
    async observe({ client, launch }) {
      const InstanceId = await launch({ UserData: btoa('#!/bin/sh\n') })
      return atob((await client.describeInstanceAttribute({ InstanceId, Attribute: 'userData' })).UserData.Value)
    },
    ec2: '#!/bin/sh\n',
  },
  {
    says: 'volumes of a launch take its tags, and outlive it only if asked to',
    async observe({ client, launch, unique, mine }) {
      const disk = (DeviceName, VolumeSize, DeleteOnTermination) => ({
        DeviceName,
        Ebs: { VolumeSize, DeleteOnTermination },
      })
      const BlockDeviceMappings = [disk('/dev/sda1', 20, true), disk('/dev/sdf', 30, false)]
      const id = await launch({ BlockDeviceMappings, ...tagged('volume', { case: unique }) })
      const volumes = async () =>
        (await client.describeVolumes({ Filters: [mine] })).Volumes.map(({ Size, State }) => `${Size} ${State}`).sort()
      const before = await volumes()
      await client.terminateInstances({ InstanceIds: [id] })
      return [before, await volumes()]
    },
    ec2: [['20 in-use', '30 in-use'], ['30 available']],
  },
  {
    says: 'a spot launch says so',
    observe: async ({ launch, instance }) =>
      (await instance(await launch({ InstanceMarketOptions: { MarketType: 'spot' } }))).InstanceLifecycle,
    ec2: 'spot',
  },
  {
    says: 'status checks pass on a booted instance',
    async observe({ client, launch }) {
      const [status] = (await client.describeInstanceStatus({ InstanceIds: [await launch()] })).InstanceStatuses
      return [status.InstanceStatus.Status, status.SystemStatus.Status]
    },
    ec2: ['ok', 'ok'],
  },
]
