import { rmSync } from 'node:fs'
import fc from 'fast-check'
import pLimit from 'p-limit'
import { expect, test } from 'vitest'
import { IMAGE, tagsOf } from '../support/ec2.ts'
import { launch, play, project } from '../support/stack.ts'

const SITE = play(
  { ec2_vpc_net: { name: 'net', cidr_block: '10.9.0.0/16' }, register: 'net' },
  { ec2_vpc_subnet: { vpc_id: '{{ net.vpc.id }}', cidr: '10.9.1.0/24' }, register: 'inner' },
  { ec2_key: { name: 'made', key_type: 'ed25519' } },
  {
    ec2_group: {
      name: 'members',
      description: 'd',
      vpc_id: '{{ net.vpc.id }}',
      rules: [{ proto: 'all', group_name: 'members' }],
    },
  },
  {
    ec2: {
      image: IMAGE,
      type: 't3.micro',
      count: '{{ item.value }}',
      key_name: 'made',
      group: 'members',
      vpc_subnet_id: '{{ inner.subnet.id }}',
      instance_tags: { Name: 'node' },
      wait: true,
    },
    with_dict: { web: 3, db: 2 },
  },
)
const SLOTS = ['node/db#1', 'node/db#2', 'node/web#1', 'node/web#2', 'node/web#3']
const ONE_OF_EACH = ['i', 'i', 'i', 'i', 'i', 'key', 'sg', 'subnet', 'vpc']

type Project = Awaited<ReturnType<typeof project>>
const slotsOf = async ({ live }: Project) => (await live()).map((each) => tagsOf(each)['muster:slot']).sort()
const kindsOf = ({ ec2 }: Project) =>
  ec2
    .leftovers()
    .map((id) => id.split('-')[0])
    .sort()

test('killed at any of 50 points, an immediate second up has one instance a slot, and down leaves nothing', async () => {
  const rehearsal = await project({ 'site.yml': SITE })
  await rehearsal.ok('up site.yml')
  const { calls } = rehearsal.ec2.totals
  const everyPoint = Array.from(
    { length: calls },
    (_, index) =>
      [
        [index + 1, 'before'],
        [index + 1, 'after'],
      ] as const,
  ).flat()
  const [points] = fc.sample(fc.shuffledSubarray(everyPoint, { minLength: 50, maxLength: 50 }), { seed: 4, numRuns: 1 })

  await pLimit(4).map(points, async ([call, moment], index) => {
    const where = `killed ${moment} call ${call}`
    const stack = await project({ 'site.yml': SITE })
    const { ec2, start, ok } = stack
    // Instances stay unlisted until all are launched, so a second run cannot see those of a run that died launching.
    ec2.setFaults({ lag: 600 })
    const { child, finished } = start('up site.yml', { env: { MUSTER_EC2_LAG: '0.6' } })
    const unhook = ec2.onCall((now) => {
      // The number of polls varies, so a run may reach its closing survey before the chosen call.
      const isLast = now.action === 'DescribeVolumes'
      if (isLast || (now.number === call && now.moment === moment)) child.kill('SIGKILL')
      else if (ec2.totals.launched === SLOTS.length && now.action === 'DescribeInstances') ec2.advance(600)
    })
    expect((await finished).exit, where).toBeNull()
    unhook()
    ec2.setFaults({})
    ec2.onCall(({ action }) => action === 'RunInstances' && ec2.advance(600))
    await ok('up site.yml')
    expect(await slotsOf(stack), where).toEqual(SLOTS)
    expect({ launched: ec2.totals.launched, kinds: kindsOf(stack) }, where).toEqual({ launched: 5, kinds: ONE_OF_EACH })
    if (index % 2) rmSync(stack.stateHome, { recursive: true })
    await ok('down site.yml --yes', { env: { MUSTER_EC2_LAG: '0.05' } })
    expect(ec2.leftovers(), where).toEqual([])
  })
}, 600_000)

/** Holds back the first call of an action until a second has come, so that both runs saw nothing and both create. */
function collideAt({ ec2 }: Project, wanted: string) {
  let release: (() => void) | undefined
  const unhook = ec2.onCall(({ action, moment }) => {
    if (action !== wanted || moment !== 'before') return undefined
    if (!release) return new Promise<void>((resolve) => (release = resolve))
    unhook()
    return release()
  })
}

test('two ups at once end with one of everything', async () => {
  const stack = await project({ 'site.yml': SITE }, { faults: { lag: 0.3 } }, { MUSTER_EC2_LAG: '1' })
  for (const action of ['CreateVpc', 'CreateSubnet', 'ImportKeyPair', 'CreateSecurityGroup']) collideAt(stack, action)
  // Another expiry makes other parameters under the same tokens.
  await Promise.all([stack.ok('up site.yml'), stack.ok('up site.yml --ttl 1h')])
  expect(stack.ec2.calls.CreateVpc).toBe(2)
  expect(await slotsOf(stack)).toEqual(SLOTS)
  expect(kindsOf(stack)).toEqual(ONE_OF_EACH)
  await stack.ok('down site.yml --yes')
  expect(stack.ec2.leftovers()).toEqual([])
})

test('a token holds only in its zone, so of two ups that choose different zones the later removes its own', async () => {
  const stack = await project({ 'site.yml': play(launch('web', { availability_zone: 'us-east-1{{ zone }}' })) })
  collideAt(stack, 'RunInstances')
  await Promise.all(['a', 'b'].map((zone) => stack.ok(`up site.yml --stack shop -e zone=${zone}`)))
  expect(stack.ec2.totals.launched).toBe(2)
  expect(await slotsOf(stack)).toEqual(['web#1'])
})

test.each([
  ['still listed', 0, {}, 't3.micro'],
  ['no longer listed', 7200, {}, 't3.micro'],
  ['answered with an error', 7200, { deadTokenError: true }, 't3.micro'],
  ['of another type', 7200, {}, 't3.small'],
])('up after down launches anew when the dead instance is %s', async (_, seconds, faults, type) => {
  const stack = await project({ 'site.yml': play(launch('web')) }, { faults })
  await stack.ok('up site.yml')
  await stack.ec2.client.terminateInstances({ InstanceIds: [stack.ec2.live()[0].id] })
  stack.ec2.advance(seconds)
  stack.write('site.yml', play(launch('web', { instance_type: type })))
  await stack.ok('up site.yml')
  expect(stack.ec2.totals.launched).toBe(2)
  expect(await slotsOf(stack)).toEqual(['web#1'])
})

test('up, down and up again gives the whole stack anew', async () => {
  const stack = await project({ 'site.yml': SITE })
  for (const command of ['up site.yml', 'down site.yml --yes', 'up site.yml']) await stack.ok(command)
  expect(await slotsOf(stack)).toEqual(SLOTS)
  expect(kindsOf(stack)).toEqual(ONE_OF_EACH)
})

test('down right after a kill finds the instance that EC2 does not list yet', async () => {
  const { ec2, start, ok } = await project({ 'site.yml': play(launch('web')) }, { faults: { lag: 600 } })
  const { child, finished } = start('up site.yml')
  ec2.onCall(({ action, moment }) => action === 'RunInstances' && moment === 'after' && child.kill('SIGKILL'))
  await finished
  ec2.onCall(({ action, moment }) => action === 'DescribeInstances' && moment === 'after' && ec2.advance(600))
  await ok('down site.yml --yes')
  expect(ec2.totals.launched).toBe(1)
  expect(ec2.leftovers()).toEqual([])
})
