// Time passes here only by `advance`: every delay is far longer than a test can take.
import { expect, test } from 'vitest'
import { ec2Client, ec2ForTest, instancesOf, ONE_INSTANCE, refusal } from '../../support/ec2.ts'

const HOUR = 3600

async function sandbox(options?) {
  const ec2 = await ec2ForTest(options)
  const run = (input?) => ec2.client.runInstances({ ...ONE_INSTANCE, ...input })
  const listed = (input = {}) => instancesOf(ec2.client, input)
  return { ec2, client: ec2.client, run, listed, launch: async (input?) => (await run(input)).Instances[0].InstanceId }
}

test('lag hides a new instance from every other call, and flicker then from every second one', async () => {
  const { ec2, client, launch, listed } = await sandbox({ faults: { lag: HOUR, flicker: HOUR } })
  const id = await launch()
  expect(await listed()).toEqual([])
  expect(await refusal(listed({ InstanceIds: [id] }))).toBe('InvalidInstanceID.NotFound')
  expect(await refusal(client.createTags({ Resources: [id], Tags: [{ Key: 'a' }] }))).toBe('InvalidInstanceID.NotFound')
  ec2.advance(HOUR)
  expect([(await listed()).length, (await listed()).length].sort()).toEqual([0, 1])
  ec2.advance(HOUR)
  expect([(await listed()).length, (await listed()).length]).toEqual([1, 1])
})

test('resource lag hides a new VPC, but not the default one', async () => {
  const { ec2, client } = await sandbox({ faults: { resourceLag: HOUR } })
  const { VpcId } = (await client.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc
  const addSubnet = () => refusal(client.createSubnet({ VpcId, CidrBlock: '10.0.0.0/24' }))
  expect((await client.describeVpcs({})).Vpcs.map(({ IsDefault }) => IsDefault)).toEqual([true])
  expect(await addSubnet()).toBe('InvalidVpcID.NotFound')
  ec2.advance(HOUR)
  expect(await addSubnet()).toBe('accepted')
})

test('a bucket empties and refills, and a throttled launch makes nothing', async () => {
  const { ec2, run } = await sandbox({ faults: { throttle: { RunInstances: { size: 2, perSecond: 1 / HOUR } } } })
  const three = async () => [await refusal(run()), await refusal(run()), await refusal(run())]
  expect(await three()).toEqual(['accepted', 'accepted', 'RequestLimitExceeded'])
  ec2.advance(HOUR)
  expect(await three()).toEqual(['accepted', 'RequestLimitExceeded', 'RequestLimitExceeded'])
  expect(ec2.totals).toEqual({ calls: 6, launched: 3, throttled: 3 })
  expect(ec2.calls.RunInstances).toBe(6)
})

test('a dropped reply leaves the instance, which its token finds again', async () => {
  const { ec2, launch } = await sandbox({ faults: { drop: { RunInstances: 1 } } })
  await expect(launch({ ClientToken: 'once' })).rejects.toMatchObject({ code: 'ECONNRESET' })
  expect(ec2.leftovers()).toEqual([await launch({ ClientToken: 'once' })])
})

test('a dead instance is listed for an hour, and holds its token for a day', async () => {
  const { ec2, client, run, launch, listed } = await sandbox()
  const id = await launch({ ClientToken: 'once' })
  await client.terminateInstances({ InstanceIds: [id] })
  expect(await listed()).toHaveLength(1)
  ec2.advance(HOUR + 1)
  expect(await listed()).toEqual([])
  expect((await run({ ClientToken: 'once' })).Instances).toMatchObject([
    { InstanceId: id, State: { Name: 'terminated' } },
  ])
  ec2.setFaults({ deadTokenError: true })
  expect(await refusal(run({ ClientToken: 'once' }))).toBe('IdempotentInstanceTerminated')
  ec2.advance(23 * HOUR)
  expect(await launch({ ClientToken: 'once' })).not.toBe(id)
})

test('capacity fails as a server error, and a quota grants what room there is', async () => {
  const { run } = await sandbox({ faults: { capacity: ['t3.large'], quota: 3 } })
  await expect(run({ InstanceType: 't3.large' })).rejects.toMatchObject({
    name: 'InsufficientInstanceCapacity',
    $metadata: { httpStatusCode: 500 },
  })
  expect(await refusal(run({ MinCount: 4, MaxCount: 4 }))).toBe('InstanceLimitExceeded')
  expect((await run({ MaxCount: 4 })).Instances).toHaveLength(3)
})

test('a doomed instance goes from pending to terminated, and says why', async () => {
  const { run, listed } = await sandbox({ faults: { doomed: ['t3.micro'] } })
  expect((await run()).Instances[0].State.Name).toBe('pending')
  expect(await listed()).toMatchObject([
    { State: { Name: 'terminated' }, StateReason: { Code: 'Client.VolumeLimitExceeded' } },
  ])
})

test('a late address comes after running', async () => {
  const { ec2, launch, listed } = await sandbox({ faults: { lateAddress: HOUR } })
  await launch()
  const seen = async () => (await listed()).map(({ State, PublicIpAddress }) => [State.Name, PublicIpAddress])
  expect(await seen()).toEqual([['running', undefined]])
  ec2.advance(HOUR)
  expect(await seen()).toEqual([['running', expect.stringMatching(/^127\./)]])
})

test('a lingering interface holds its group after termination', async () => {
  const { ec2, client, launch } = await sandbox({ faults: { lingeringInterface: HOUR } })
  const { GroupId } = await client.createSecurityGroup({ GroupName: 'web', Description: 'web' })
  await client.terminateInstances({ InstanceIds: [await launch({ SecurityGroupIds: [GroupId] })] })
  expect(await refusal(client.deleteSecurityGroup({ GroupId }))).toBe('DependencyViolation')
  ec2.advance(HOUR)
  expect(await refusal(client.deleteSecurityGroup({ GroupId }))).toBe('accepted')
})

test('a new instance profile is refused at first', async () => {
  const { ec2, run } = await sandbox({ faults: { profileLag: HOUR } })
  await expect(run({ IamInstanceProfile: { Name: 'web' } })).rejects.toThrow(/iamInstanceProfile/)
  ec2.advance(HOUR)
  expect(await refusal(run({ IamInstanceProfile: { Name: 'web' } }))).toBe('accepted')
})

test('short pages come between empty ones', async () => {
  const { client, run } = await sandbox({ faults: { shortPages: 2 } })
  await run({ MaxCount: 5 })
  const sizes = []
  let NextToken: string | undefined
  do {
    const page = await client.describeInstances({ NextToken })
    sizes.push(page.Reservations.flatMap(({ Instances }) => Instances).length)
    NextToken = page.NextToken
  } while (NextToken)
  expect(sizes).toEqual([0, 2, 0, 2, 0, 1])
})

test('a persistent spot request replaces its instance until it is cancelled', async () => {
  const { ec2, client, launch } = await sandbox()
  const SpotOptions = { SpotInstanceType: 'persistent', InstanceInterruptionBehavior: 'stop' }
  const first = await launch({ InstanceMarketOptions: { MarketType: 'spot', SpotOptions } })
  await client.terminateInstances({ InstanceIds: [first] })
  const [{ InstanceId, SpotInstanceRequestId }] = ec2.live()
  expect(InstanceId).not.toBe(first)
  await client.cancelSpotInstanceRequests({ SpotInstanceRequestIds: [SpotInstanceRequestId] })
  expect(ec2.leftovers()).toEqual([InstanceId])
  await client.terminateInstances({ InstanceIds: [InstanceId] })
  expect(ec2.leftovers()).toEqual([])
})

test.for([
  ['before', 1],
  ['after', 2],
] as const)('a hook can cut the nth call %s it is carried out', async ([moment, launched]) => {
  const { ec2, run } = await sandbox()
  ec2.atCall(2, () => 'drop', moment)
  await run()
  await expect(run()).rejects.toMatchObject({ code: 'ECONNRESET' })
  expect(ec2.totals.launched).toBe(launched)
})

test('each access key is an account of its own', async () => {
  const { ec2, launch } = await sandbox()
  const InstanceIds = [await launch()]
  const stranger = ec2Client(ec2.endpoint, { accessKeyId: 'other' })
  expect(await refusal(stranger.terminateInstances({ InstanceIds }))).toBe('InvalidInstanceID.NotFound')
})
