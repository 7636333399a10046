import { expect, test } from 'vitest'
import { createCloud } from '../../src/aws/cloud.ts'
import { exactly } from '../../src/aws/ec2/filters.ts'
import { instances } from '../../src/aws/ec2/instance.ts'
import { pollerOf } from '../../src/aws/ec2/poller.ts'
import { ec2Service } from '../../src/aws/ec2/service.ts'
import { iamService } from '../../src/aws/iam/service.ts'
import { stsService } from '../../src/aws/sts/service.ts'
import { ec2ForTest, ONE_INSTANCE, tagged } from '../support/ec2.ts'

const CLOSED = 'http://127.0.0.1:1'
const KEYS = { accessKey: 'test', secretKey: 'test', region: 'us-east-1' }

async function open(faults = {}, options = {}) {
  const server = await ec2ForTest({ faults })
  const env = { AWS_ENDPOINT_URL: server.endpoint, MUSTER_EC2_LAG: '0.3', ...options.env }
  const cloud = createCloud({ emit() {}, signal: new AbortController().signal, ...options, env })
  return { server, ec2: await cloud.connect(ec2Service, KEYS) }
}

test('under the sandbox, every call goes there, whatever the task and the environment say', async () => {
  const sandbox = await ec2ForTest()
  const env = { AWS_ENDPOINT_URL: CLOSED, AWS_ENDPOINT_URL_EC2: CLOSED }
  const cloud = createCloud({ emit() {}, signal: new AbortController().signal, sandboxEndpoint: sandbox.endpoint, env })
  const ec2 = await cloud.connect(ec2Service, { endpoint: CLOSED, profile: 'absent', region: 'eu-west-1' })
  await Promise.all([ec2.call('DescribeVpcs', {}), ec2.api(stsService).call('GetCallerIdentity', {})])
  expect({ ...sandbox.calls }).toEqual({ DescribeVpcs: 1, GetCallerIdentity: 1 })
})

test('a read-only cloud sends no change', async () => {
  const { server, ec2 } = await open({}, { readOnly: true })
  await expect(ec2.call('RunInstances', ONE_INSTANCE)).rejects.toThrow('changes nothing')
  expect(server.totals.calls).toBe(0)
})

test('after a lost reply, a launch is repeated with its token, and a call that has none is not', async () => {
  const { server, ec2 } = await open({ drop: { RunInstances: 1, CreateVpc: 1 } })
  await ec2.call('RunInstances', ONE_INSTANCE)
  await expect(ec2.call('CreateVpc', { CidrBlock: '10.0.0.0/16' })).rejects.toThrow('cannot reach EC2')
  expect({ ...server.calls, launched: server.totals.launched }).toEqual({ RunInstances: 2, CreateVpc: 1, launched: 1 })
})

test('NotFound is waited out only for what this run created', async () => {
  const { server, ec2 } = await open({ lag: 600 })
  const id = (await ec2.call('RunInstances', ONE_INSTANCE)).Instances[0].InstanceId
  const tag = () => ec2.call('CreateTags', { Resources: [id], Tags: [{ Key: 'a', Value: 'b' }] })
  await expect(tag()).rejects.toThrow('NotFound')
  ec2.created.add(id)
  server.atCall(1, () => server.advance(600))
  await tag()
  expect(server.calls.CreateTags).toBe(3)
})

test('a listing follows empty pages, spreads long filters, and takes values as text', async () => {
  const { server, ec2 } = await open({ shortPages: 100 })
  const ids = (
    await server.client.runInstances({
      ...ONE_INSTANCE,
      MaxCount: 210,
      MinCount: 210,
      ...tagged('instance', { Name: 'web' }),
    })
  ).Instances.map(instances.idOf)
  await server.client.runInstances({ ...ONE_INSTANCE, ...tagged('instance', { Name: 'w*' }) })
  expect(
    (await instances.list(ec2, exactly({ 'instance-id': ids, 'tag:Name': 'web' }))).map(instances.idOf).sort(),
  ).toEqual(ids.sort())
  expect(await instances.list(ec2, exactly({ 'tag:Name': 'w*' }))).toHaveLength(1)
  expect(await instances.list(ec2, exactly({ 'instance-id': [] }))).toEqual([])
})

test('a queue of launches that each await their instance is polled a few times, not once for each', async () => {
  const { server, ec2 } = await open({}, { env: { MUSTER_EC2_RATES: 'RunInstances=1/30' } })
  const launchAndAwait = async () => {
    const id = (await ec2.call('RunInstances', ONE_INSTANCE)).Instances[0].InstanceId
    return pollerOf(ec2).watch({ ids: [id], signal: ec2.signal, decide: (seen) => seen.instances.get(id) })
  }
  expect(new Set((await Promise.all(Array.from({ length: 60 }, launchAndAwait))).map(instances.idOf)).size).toBe(60)
  expect(server.calls.DescribeInstances).toBeLessThan(20)
})

test('a setting that makes no sense is refused by name', async () => {
  await expect(open({}, { env: { MUSTER_EC2_RATES: 'RunInstances=fast' } })).rejects.toThrow('MUSTER_EC2_RATES')
  await expect(open({}, { env: { MUSTER_EC2_LAG: 'soon' } })).rejects.toThrow('MUSTER_EC2_LAG')
})

test('a stand-in for EC2 stands in for IAM too, unless IAM has one of its own', async () => {
  const other = await ec2ForTest()
  const { server, ec2 } = await open()
  await ec2.api(iamService).call('ListRoles', {})
  const split = await open({}, { env: { AWS_ENDPOINT_URL_IAM: other.endpoint } })
  await split.ec2.api(iamService).call('ListRoles', {})
  expect([server, split.server, other].map(({ calls }) => calls.ListRoles)).toEqual([1, undefined, 1])
})

test('a global service needs no region', async () => {
  const server = await ec2ForTest()
  const cloud = createCloud({
    emit() {},
    signal: new AbortController().signal,
    env: { AWS_ENDPOINT_URL: server.endpoint },
  })
  const access = { accessKey: 'test', secretKey: 'test' }
  await expect(cloud.connect(ec2Service, access)).rejects.toThrow('no AWS region is set')
  expect(await (await cloud.connect(iamService, access)).call('ListRoles', {})).toMatchObject({ Roles: [] })
})
