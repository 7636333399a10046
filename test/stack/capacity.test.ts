import { describe, expect, test } from 'vitest'
import { IMAGE } from '../support/ec2.ts'
import { check, launch, play, project, stackFile } from '../support/stack.ts'

const placesIn = ({ ec2 }) =>
  ec2
    .live()
    .map(({ InstanceType, InstanceLifecycle, Placement }) =>
      [InstanceType, InstanceLifecycle, Placement.AvailabilityZone.at(-1)].filter(Boolean).join(' '),
    )
    .sort()

describe('a launch settles for what EC2 has, says so, and that is no drift', () => {
  test.each([
    ['another zone', {}, { fullZones: 1 }, 't3.micro b', 't3.micro in us-east-1b'],
    [
      'the next zone of its list',
      { zones: ['us-east-1a', 'us-east-1c'] },
      { fullZones: 1 },
      't3.micro c',
      'in us-east-1c',
    ],
    [
      'another type',
      { type: ['t3.large', 'm5.large'] },
      { capacity: ['t3.large'] },
      'm5.large a',
      'm5.large in us-east-1a',
    ],
    ['on demand', { spot: 'prefer' }, { noSpot: true }, 't3.micro a', 't3.micro on demand'],
    [
      'spot elsewhere before on demand',
      { spot: 'prefer' },
      { fullZones: 1 },
      't3.micro spot b',
      't3.micro spot in us-east-1b',
    ],
    [
      'a zone that has the type, under the older policy',
      { type: 'm5.large' },
      { unoffered: ['m5.large'], denied: ['DescribeInstanceTypeOfferings'] },
      'm5.large b',
      'm5.large in us-east-1b',
    ],
  ])('%s', async (_, group, faults, place, words) => {
    const stack = await project({ 's.yml': stackFile({ web: { count: 2, ...group } }) }, { faults })
    expect((await stack.ok('up s.yml')).stdout).toMatch(new RegExp(`Settled for .*${words}.*: s-web-1, s-web-2`))
    expect(placesIn(stack)).toEqual([place, place])
    stack.ec2.setFaults({})
    await stack.ok('plan s.yml --exit-code')
  })
})

test('a zone that does not offer the type is not tried', async () => {
  const stack = await project(
    { 's.yml': stackFile({ web: { type: 'm5.large' } }) },
    { faults: { unoffered: ['m5.large'] } },
  )
  await stack.ok('up s.yml')
  expect([placesIn(stack), stack.ec2.calls.RunInstances]).toEqual([['m5.large b'], 1])
})

test('each choice has a token of its own, and only a definite refusal moves on', async () => {
  const faults = { fullZones: 1, serverErrors: { RunInstances: 1 }, drop: { RunInstances: 2 } }
  const stack = await project({ 's.yml': stackFile({ web: {} }) }, { faults })
  const tokens = new Set()
  stack.ec2.onCall(({ action, parameters }) => action === 'RunInstances' && tokens.add(parameters.get('ClientToken')))
  await stack.ok('up s.yml')
  expect([placesIn(stack), tokens.size, stack.ec2.totals.launched]).toEqual([['t3.micro b'], 2, 1])
})

test('a named zone or subnet is never left', async () => {
  const stack = await project(
    { 'site.yml': play(launch('web', { availability_zone: 'us-east-1a' })) },
    { faults: { fullZones: 1 } },
  )
  expect(await stack.run('up site.yml')).toMatchObject({
    exit: 2,
    output: expect.stringContaining('InsufficientInstanceCapacity'),
  })
  expect(stack.ec2.calls.RunInstances).toBe(1)
})

test('min_count is enough, the plays get those hosts, and a later up fills the rest', async () => {
  const plays = [{ hosts: 'localhost', gather_facts: false, tasks: [check('groups.web | length == n | int')] }]
  const file = (min_count: number) =>
    stackFile({ web: { count: 14, min_count, zones: ['us-east-1a', 'us-east-1b'] } }, { plays })
  const stack = await project({ 's.yml': file(5) }, { faults: { zoneRoom: 2 } })
  expect(await stack.run('up s.yml -e n=4')).toMatchObject({ exit: 2, output: expect.stringContaining('muster tried') })
  stack.write('s.yml', file(4))
  expect((await stack.ok('up s.yml -e n=4')).stdout).toContain('Not launched, for lack of capacity')
  stack.ec2.setFaults({})
  await stack.ok('up s.yml -e n=14')
  expect([stack.ec2.totals.launched, new Set(await stack.names()).size]).toEqual([14, 14])
})

test('a spot instance that EC2 took back is refilled by the next up', async () => {
  const stack = await project(
    { 's.yml': stackFile({ web: { count: 2, spot: 'prefer' } }) },
    { faults: { deadListed: 0 } },
  )
  await stack.ok('up s.yml')
  await stack.ec2.client.terminateInstances({ InstanceIds: [(await stack.named('s-web-2')).InstanceId] })
  stack.ec2.setFaults({ noSpot: true })
  await stack.ok('up s.yml')
  expect([await stack.names(), placesIn(stack)]).toEqual([
    ['s-web-1', 's-web-2'],
    ['t3.micro a', 't3.micro spot a'],
  ])
})

test("a slot's volume keeps its next instance in that zone", async () => {
  const tasks = [
    launch('db', {}, { register: 'db' }),
    { ec2_vol: { instance: '{{ db.instance_ids[0] }}', volume_size: 1 } },
  ]
  const stack = await project({ 'site.yml': play(...tasks) }, { faults: { fullZones: 1 } })
  await stack.ok('up site.yml')
  await stack.ec2.client.terminateInstances({ InstanceIds: await stack.ids() })
  stack.ec2.setFaults({})
  await stack.ok('up site.yml')
  expect([placesIn(stack), stack.ec2.calls.CreateVolume]).toEqual([['t3.micro b'], 1])
})

test('under run, an instance that had to go elsewhere is found again, and a namesake there is not', async () => {
  const stack = await project({
    'site.yml': play(launch('web'), { ec2: { image: IMAGE, id: 'mine' }, ignore_errors: true }),
  })
  const theirs = await stack.bystander({ Name: 'web' }, { Placement: { AvailabilityZone: 'us-east-1b' } })
  stack.ec2.setFaults({ fullZones: 1 })
  expect((await stack.ok('run site.yml')).stderr).toContain('Settled for t3.micro in us-east-1b')
  await stack.ok('run site.yml')
  expect(stack.ec2.totals.launched).toBe(2)
  stack.write('site.yml', play({ ec2_instance: { name: 'web', state: 'absent' } }))
  await stack.ok('run site.yml')
  expect(await stack.ids()).toEqual([theirs])
})

test.each([
  ['type: []', 'type is empty'],
  ['type: [t3.micro, {a: 1}]', 'which is no name'],
  ['spot: perhaps', 'true, false or prefer'],
  ['min_count: 2', 'more than the count of 1'],
  ['zones: [us-east-1a], subnet: subnet-1', 'both zones and a subnet'],
  ['health: {path: /}', 'needs a port or a command'],
  ['health: {port: 80, command: x}', 'not both'],
  ['health: {port: 80, path: up}', 'must start with /'],
])('%s is an error at its line, before any call', async (setting, words) => {
  const { run, ec2 } = await project({ 's.yml': `ssh_from: 10.0.0.1\ninstances:\n  web: {${setting}}\n` })
  expect(await run('up s.yml')).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(new RegExp(`^s.yml:3:\\d+ .*${words}`)),
  })
  expect(ec2.totals.calls).toBe(0)
})
