import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/cli.ts'
import { IMAGE, tagsOf } from '../support/ec2.ts'
import { check, launch, play, project, publicKey } from '../support/stack.ts'

const machines = (size: number, type = (_: number) => 't3.micro') =>
  Object.fromEntries(Array.from({ length: size }, (_, index) => [`web${index + 1}`, type(index + 1)]))

const provision = (dictionary: object) =>
  play(
    { ec2_key: { name: 'shop', key_material: publicKey() } },
    { ec2_security_group: { name: 'shop', description: 'd', rules: [{ ports: [22], cidr_ip: '127.0.0.0/8' }] } },
    launch(
      'shop-{{ item.key }}',
      { instance_type: '{{ item.value }}', key_name: 'shop', security_group: 'shop', state: 'running' },
      { with_dict: dictionary, register: 'made' },
    ),
    check(
      `made.results | map(attribute='instances.0.public_ip_address') | unique | length == ${Object.keys(dictionary).length}`,
    ),
  )

const lag = { lag: 0.2 }
const throttle = { throttle: { RunInstances: { size: 5, perSecond: 10 } } }
const drop = { drop: { RunInstances: 1 } }

test.each([
  ['lag', lag],
  ['throttling', throttle],
  ['a lost reply', drop],
  ['all of them', { ...lag, ...throttle, ...drop }],
  ['flicker, late addresses and short pages', { lag: 0.1, flicker: 0.15, lateAddress: 0.2, shortPages: 3 }],
  [
    'lag and lost replies for keys and groups',
    { resourceLag: 0.2, drop: { ImportKeyPair: 1, CreateSecurityGroup: 1, AuthorizeSecurityGroupIngress: 1 } },
  ],
])('with %s, up of 10 launches exactly 10', async (_, faults) => {
  const { ec2, ok } = await project({ 'site.yml': provision(machines(10)) }, { faults, bootSeconds: 0.2 })
  await ok('up site.yml')
  expect(ec2.totals.launched).toBe(10)
  expect(ec2.leftovers()).toHaveLength(12)
})

test("provision.yml takes at most 60 calls, and none is throttled at EC2's own rates", async () => {
  const faults = { throttle: { RunInstances: { size: 6, perSecond: 2 } } }
  const { ec2, ok, cwd } = await project({ 'key.pub': publicKey() }, { faults, bootSeconds: 4 })
  // These instances have no machines behind them, and the plays on hosts make no call.
  const command = [
    'up',
    join(ROOT, 'bench/playbooks/provision.yml'),
    '--limit',
    'localhost',
    '-e',
    `image=${IMAGE} key_file=${cwd}/key`,
  ]
  await ok(command, { env: { MUSTER_EC2_LAG: undefined, MUSTER_EC2_RATES: undefined } })
  expect(ec2.totals).toMatchObject({ launched: 10, throttled: 0 })
  expect(ec2.totals.calls).toBeLessThanOrEqual(60)
})

test.each([
  ['capacity', { capacity: ['t3.large'] }, /cannot launch shop-web3 \(t3.large\).*InsufficientInstanceCapacity/],
  ['quota', { quota: 2 }, /cannot launch shop-web\d .*LimitExceeded/],
  ['volume limit', { doomed: ['t3.large'] }, /shop-web3 \(i-\w+\) was terminated: .*VolumeLimitExceeded/],
])(
  'a %s error names the instance, the cause and what runs, and the next up fills only the gap',
  async (_, faults, message) => {
    const dictionary = machines(3, (n) => (n === 3 ? 't3.large' : 't3.micro'))
    const { ec2, run, ok, names } = await project({ 'site.yml': provision(dictionary) }, { faults })
    const { exit, output } = await run('up site.yml')
    expect(exit).toBe(2)
    expect(output).toMatch(message)
    // Only a lack of capacity is worth trying the two other zones for.
    const calls = 'capacity' in faults ? 5 : 3
    expect(ec2.calls.RunInstances).toBe(calls)
    const running = ec2.live().map(({ id }) => id)
    expect(running).toHaveLength(2)
    for (const id of running) expect(output.slice(output.indexOf('Still running'))).toContain(id)

    ec2.setFaults({})
    await ok('up site.yml')
    expect(await names()).toEqual(['shop-web1', 'shop-web2', 'shop-web3'])
    expect(ec2.calls.RunInstances).toBe(calls + 1)
  },
)

test("500 instances stay within EC2's limits, and are awaited together", async () => {
  const again = { ec2_instance: { instance_ids: '{{ made.instance_ids }}', state: 'started' }, register: 'again' }
  const tasks = [launch('node', { count: 500 }, { register: 'made' }), again, check('again.instances | length == 500')]
  const { ec2, ok, live } = await project({ 'site.yml': play(...tasks) }, { bootSeconds: 0.5 }, { MUSTER_EC2_LAG: '2' })
  await ok('up site.yml')
  expect(ec2.calls.RunInstances).toBe(5)
  expect(ec2.calls.DescribeInstances + ec2.calls.DescribeInstanceStatus).toBeLessThan(60)
  expect(new Set((await live()).map((each) => tagsOf(each)['muster:slot'])).size).toBe(500)
  await ok('down site.yml --yes')
  expect(ec2.calls.TerminateInstances).toBe(1)
  expect(ec2.leftovers()).toEqual([])
})
