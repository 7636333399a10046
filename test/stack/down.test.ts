import { rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { IMAGE } from '../support/ec2.ts'
import { eventsIn, launch, play, project, publicKey } from '../support/stack.ts'

const group = (name: string, more: object = {}) => ({ ec2_group: { name, description: name, ...more } })
const inVpc = { vpc_id: '{{ net.vpc.id }}' }
const network = [
  { ec2_vpc_net: { name: 'net', cidr_block: '10.9.0.0/16' }, register: 'net' },
  { ec2_vpc_subnet: { ...inVpc, cidr: '10.9.1.0/24', map_public: true }, register: 'inner' },
]

test('down removes every kind of resource, in every region, with groups that name each other', async () => {
  const { ec2, ok, run, stateFiles } = await project(
    {
      'site.yml': play(
        ...network,
        { ec2_vpc_igw: inVpc, register: 'gateway' },
        {
          ec2_vpc_route_table: {
            ...inVpc,
            tags: { Name: 'out' },
            subnets: ['{{ inner.subnet.id }}'],
            routes: [{ dest: '0.0.0.0/0', gateway_id: '{{ gateway.gateway_id }}' }],
          },
        },
        group('a', { ...inVpc, rules: [{ proto: 'all', group_name: 'b', group_desc: 'b' }] }),
        group('b', { ...inVpc, rules_egress: [{ proto: 'all', group_name: 'a' }] }),
        { ec2_key: { name: 'made', key_type: 'ed25519' } },
        {
          ec2: {
            image: IMAGE,
            type: 't3.micro',
            spot_price: '0.1',
            spot_type: 'persistent',
            group: 'a,b',
            vpc_subnet_id: '{{ inner.subnet.id }}',
            wait: true,
          },
          register: 'spot',
        },
        { ec2_eip: { device_id: '{{ spot.instance_ids[0] }}', in_vpc: true } },
        { ec2_vol: { instance: '{{ spot.instance_ids[0] }}', name: 'data', volume_size: 1, device_name: '/dev/sdf' } },
        launch('far', { region: '{{ "eu-" ~ "west-1" }}' }),
      ),
    },
    { faults: { lingeringInterface: 0.8 } },
  )
  await ok('up site.yml')
  const made = ec2.leftovers()
  expect(new Set(made.map((id) => id.split('-')[0])).size).toBe(10)

  const unasked = await run('down site.yml')
  expect(unasked).toMatchObject({ exit: 1, stderr: expect.stringContaining('--yes') })
  for (const id of made.filter((id) => !id.startsWith('sir-'))) expect(unasked.stdout).toContain(id)
  expect(ec2.leftovers()).toEqual(made)

  await ok('down site.yml --yes')
  expect(ec2.leftovers()).toEqual([])
  expect(stateFiles()).toEqual([])
})

test('bystanders survive --prune, reap and down, and a name is no wildcard', async () => {
  const site = (...names: string[]) =>
    play(group('old'), ...names.map((name) => launch(name, { security_group: 'old' })))
  const { ec2, ok, run, write, bystander } = await project({ 'site.yml': site('web', 'db') })
  await ec2.client.createSecurityGroup({ GroupName: 'old', Description: 'old' })
  await bystander({ Name: 'web' })
  await bystander({ Name: 'db', 'muster:stack': 'Shop', 'muster:slot': 'db#1' })
  await ok('up site.yml --stack shop-2 --ttl 1h')
  const others = ec2.leftovers()

  await ok('up site.yml --stack shop')
  write('site.yml', site('web'))
  await ok('up site.yml --stack shop --prune --yes --ttl 1s')
  expect(ec2.leftovers()).toHaveLength(others.length + 1)
  expect((await run('down --stack shop* --yes')).exit).toBe(1)
  await new Promise((resolve) => setTimeout(resolve, 1000))
  expect((await ok('reap --yes')).stdout).toContain('Stack shop is down')
  expect(ec2.leftovers()).toEqual(others)
  await ok('down --stack shop --yes')
  expect(ec2.leftovers()).toEqual(others)
})

test("reap goes by a stack's latest expiry, and leaves one that has none", async () => {
  const { ec2, ok, bystander } = await project()
  await bystander({ 'muster:stack': 'extended', 'muster:expires': '2001-01-01T00:00:00Z' })
  await bystander({ 'muster:stack': 'extended', 'muster:expires': '2999-01-01T00:00:00Z' })
  await bystander({ 'muster:stack': 'lasting' })
  await bystander({ 'muster:stack': 'garbled', 'muster:expires': '1' })
  expect((await ok('reap --yes')).stdout).toContain('No stack in us-east-1 has expired')
  expect(ec2.live()).toHaveLength(4)
  const { stacks } = JSON.parse((await ok('status --json')).stdout)
  expect(stacks.map(({ stack, hosts, expiresAt }) => [stack, hosts.length, expiresAt])).toEqual([
    ['extended', 2, '2999-01-01T00:00:00.000Z'],
    ['garbled', 1, null],
    ['lasting', 1, null],
  ])
})

test('a protected instance and a lasting volume stay, and are named, until the flags say otherwise', async () => {
  const lasting = { volumes: [{ device_name: '/dev/sdf', ebs: { volume_size: 1, delete_on_termination: false } }] }
  const { ec2, ok, run, names } = await project({
    'site.yml': play(
      group('members'),
      launch('safe', { termination_protection: true, security_group: 'members' }),
      launch('plain', lasting),
      launch('third'),
    ),
  })
  await ok('up site.yml')
  const first = await run('down site.yml --yes')
  expect(first.exit).toBe(2)
  expect(first.stdout).toMatch(
    /instance safe .*termination protection[\s\S]*security group members .*used by i-\w+ \(safe/,
  )
  expect(await names()).toEqual(['safe'])

  expect((await ok('down site.yml --yes --force')).stdout).toMatch(/volume plain .*--delete-volumes/)
  expect(ec2.leftovers()).toEqual([expect.stringMatching(/^vol-/)])
  await ok('down site.yml --yes --delete-volumes')
  expect(ec2.leftovers()).toEqual([])
})

test("down keeps what another's instance uses, names a blocker, and finishes once they are gone", async () => {
  const { ec2, ok, run, bystander, stateHome } = await project({
    'site.yml': play(...network, group('shared'), { ec2_key: { name: 'shared', key_material: publicKey() } }),
  })
  await ok('up site.yml --stack shop')
  const guest = await bystander({ Name: 'guest' }, { SecurityGroups: ['shared'], KeyName: 'shared' })
  const VpcId = ec2.leftovers().find((id) => id.startsWith('vpc-'))
  const { SubnetId } = (await ec2.client.createSubnet({ VpcId, CidrBlock: '10.9.2.0/24' })).Subnet
  const { exit, stdout } = await run('down --stack shop --yes')
  expect(exit).toBe(2)
  for (const line of [
    `key pair shared .*${guest}`,
    `security group shared .*${guest}`,
    `VPC net .*held by subnet ${SubnetId}`,
  ]) {
    expect(stdout).toMatch(new RegExp(line))
  }

  await ec2.client.terminateInstances({ InstanceIds: [guest] })
  await ec2.client.deleteSubnet({ SubnetId })
  rmSync(stateHome, { recursive: true })
  await ok('down --stack shop --region us-east-1 --yes', { env: { AWS_REGION: undefined } })
  expect(ec2.leftovers()).toEqual([])
})

test('under other credentials, down says so instead of reporting that nothing is left', async () => {
  const { ec2, ok, run } = await project({ 'site.yml': play(launch('web')) })
  await ok('up site.yml')
  const { exit, output } = await run('down site.yml --yes', { env: { AWS_ACCESS_KEY_ID: 'someone-else' } })
  expect(exit).toBe(1)
  expect(output).toMatch(/brought up in account \d+, but these credentials are for account \d+/)
  expect(ec2.live()).toHaveLength(1)
})

test('an interrupted down hears the answer to each removal that it has sent', async () => {
  const { ok, start, ec2 } = await project({ 'site.yml': play(group('a'), group('b')) })
  await ok('up site.yml')
  let sent = 0
  ec2.onCall(async ({ action, moment }) => {
    if (action !== 'DeleteSecurityGroup' || moment !== 'before') return
    if (++sent === 1) return sleep(1500)
    down.child.kill('SIGINT')
    await sleep(300)
    return 'drop'
  })
  const down = start('down site.yml --yes --json')
  const finished = await down.finished
  expect([finished.exit, eventsIn(finished, 'removed').length, ec2.leftovers().length]).toEqual([130, 1, 1])
})
