import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ec2ForTest, ONE_INSTANCE, refusal, tagged, tagsOf } from '../../support/ec2.ts'

const BOOT = 4000

async function withMachines(faults = {}) {
  const told: unknown[][] = []
  const note =
    (what) =>
    (...args) =>
      told.push([what, ...args])
  const machines = { boot: note('boot'), stop: note('stop'), destroy: note('destroy'), authorize: note('authorize') }
  const ec2 = await ec2ForTest({ bootSeconds: BOOT, machines, faults })
  await ec2.client.createKeyPair({ KeyName: 'deploy', KeyType: 'ed25519' })
  const [{ InstanceId: id }] = (
    await ec2.client.runInstances({ ...ONE_INSTANCE, KeyName: 'deploy', UserData: btoa('hello') })
  ).Instances
  const after = (seconds: number) => {
    ec2.advance(seconds)
    return [ec2.instances()[0].state, ...told.splice(0).map(([what]) => what)]
  }
  return { ec2, id, told, after }
}

test('an instance runs before its machine answers, and the machine follows its state', async () => {
  const { ec2, id, after } = await withMachines()
  const InstanceIds = [id]
  expect([after(0), after(BOOT / 2), after(BOOT / 2)]).toEqual([['pending'], ['running'], ['running', 'boot']])
  await ec2.client.rebootInstances({ InstanceIds })
  expect(after(BOOT)).toEqual(['running', 'stop', 'boot'])
  await ec2.client.stopInstances({ InstanceIds })
  expect([after(0), after(BOOT)]).toEqual([['stopping', 'stop'], ['stopped']])
  await ec2.client.startInstances({ InstanceIds })
  expect(after(BOOT)).toEqual(['running', 'boot'])
  await ec2.client.terminateInstances({ InstanceIds })
  expect([after(0), after(BOOT / 4)]).toEqual([['shutting-down', 'destroy'], ['terminated']])
})

test('an instance that is terminated while pending never boots', async () => {
  const { ec2, id, after } = await withMachines()
  await ec2.client.terminateInstances({ InstanceIds: [id] })
  expect(after(BOOT)).toEqual(['terminated'])
})

test('under latekey the machine boots without its key', async () => {
  const { ec2, id, told } = await withMachines({ latekey: BOOT })
  ec2.advance(2 * BOOT)
  expect(told).toEqual([
    ['boot', expect.objectContaining({ id, userData: 'hello', authorizedKey: undefined })],
    ['authorize', id, expect.stringMatching(/^ssh-ed25519 \S+ deploy$/)],
  ])
})

test('every address and name that was handed out stays known', async () => {
  const ec2 = await ec2ForTest()
  await ec2.client.runInstances(ONE_INSTANCE)
  const [{ id, PublicIpAddress, PublicDnsName, PrivateIpAddress, PrivateDnsName }] = ec2.instances()
  for (const host of [PublicIpAddress, PublicDnsName, PrivateIpAddress, PrivateDnsName]) {
    expect(ec2.instanceAt(host)).toEqual({ id, state: 'running' })
  }
  const { AllocationId, PublicIp } = await ec2.client.allocateAddress({})
  await ec2.client.associateAddress({ AllocationId, InstanceId: id })
  expect([PublicIp, PublicIpAddress, '192.0.2.1'].map((host) => ec2.instanceAt(host)?.state)).toEqual([
    'running',
    'terminated',
    undefined,
  ])
})

test('a newer image takes over its SSM parameter, and a look-alike has another owner', async () => {
  const ec2 = await ec2ForTest()
  const ImageId = 'resolve:ssm:/aws/service/debian/release/13/latest/arm64'
  const launched = async () =>
    (await ec2.client.runInstances({ ...ONE_INSTANCE, ImageId, InstanceType: 't4g.nano' })).Instances[0].ImageId
  const before = await launched()
  ec2.publishImage('debian-13')
  ec2.publishImage('debian-13', '111111111111')
  const { Images } = await ec2.client.describeImages({ Filters: [{ Name: 'name', Values: ['debian-13-arm64-*'] }] })
  const [lookAlike, newest, previous] = Images.toSorted((a, b) => b.CreationDate.localeCompare(a.CreationDate))
  expect([lookAlike.OwnerId, newest.ImageId, previous.ImageId]).toEqual(['111111111111', await launched(), before])
  await expect(ec2.client.runInstances({ ...ONE_INSTANCE, ImageId })).rejects.toThrow(/architecture/)
})

test('an unknown action, filter or page token is an error in EC2 form', async () => {
  const { client } = await ec2ForTest()
  expect(await refusal(client.describeFleets({}))).toBe('InvalidAction')
  expect(await refusal(client.describeInstances({ Filters: [{ Name: 'constructor', Values: ['x'] }] }))).toBe(
    'InvalidParameterValue',
  )
  expect(await refusal(client.describeInstances({ NextToken: 'junk' }))).toBe('InvalidPaginationToken')
  expect(await refusal(client.createSubnet({ VpcId: undefined }))).toBe('MissingParameter')
})

test('a refused launch makes nothing', async () => {
  const ec2 = await ec2ForTest()
  const { VpcId } = (await ec2.client.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc
  const { SubnetId } = (await ec2.client.createSubnet({ VpcId, CidrBlock: '10.0.0.0/28' })).Subnet
  expect(await refusal(ec2.client.runInstances({ ...ONE_INSTANCE, SubnetId, MinCount: 12, MaxCount: 12 }))).toBe(
    'InsufficientFreeAddressesInSubnet',
  )
  expect(ec2.leftovers()).toEqual([VpcId, SubnetId])
  expect(
    (await ec2.client.runInstances({ ...ONE_INSTANCE, SubnetId, MinCount: 11, MaxCount: 11 })).Instances,
  ).toHaveLength(11)
})

test('any tag comes back as it was sent, and its escaped form matches it alone', async () => {
  const { client } = await ec2ForTest()
  const text = fc
    .string({ unit: fc.constantFrom(...'ab*?\\.[]<&>"+%= é😀'), minLength: 1, maxLength: 6 })
    .filter((each) => each === each.trim())
  const values = [...new Set(fc.sample(text, { seed: 1, numRuns: 40 }))]
  for (const Name of values) await client.createInternetGateway(tagged('internet-gateway', { Name }))
  for (const value of values) {
    const Filters = [{ Name: 'tag:Name', Values: [value.replace(/[*?\\]/g, '\\$&')] }]
    expect((await client.describeInternetGateways({ Filters })).InternetGateways.map(tagsOf)).toEqual([{ Name: value }])
  }
})

test('a request that is not admitted is not carried out', async () => {
  const ec2 = await ec2ForTest({ admits: () => false })
  await expect(ec2.client.runInstances(ONE_INSTANCE)).rejects.toMatchObject({ $metadata: { httpStatusCode: 403 } })
  expect(ec2.totals.calls).toBe(0)
})
