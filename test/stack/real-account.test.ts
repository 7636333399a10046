// What an account does that moto does not.
import { describe, expect, test } from 'vitest'
import { TRUST_EC2, tagsOf } from '../support/ec2.ts'
import { eventsIn, launch, play, project, refused, stackFile, step } from '../support/stack.ts'

async function ownSubnet({ client }) {
  const { Vpc } = await client.createVpc({ CidrBlock: '10.9.0.0/16' })
  return (await client.createSubnet({ VpcId: Vpc.VpcId, CidrBlock: '10.9.0.0/24' })).Subnet.SubnetId
}

describe('with no default VPC', () => {
  const settings = { faults: { noDefaultVpc: true } }

  test('up and plan name the cause and the way out before anything is made', async () => {
    const { run, ec2, write } = await project({}, settings)
    write('s.yml', stackFile({ db: { subnet: await ownSubnet(ec2) }, web: {} }))
    const before = ec2.leftovers()
    for (const command of ['plan s.yml', 'up s.yml']) {
      const { exit, output } = await run(command)
      expect([exit, ec2.leftovers()]).toEqual([2, before])
      expect(output).toMatch(/^s.yml:\d+:\d+ +the region has no default VPC.*subnet:/m)
      expect(output).not.toContain('It is a list')
    }
  })

  test.each([[launch('web')], [{ ec2_security_group: { name: 'g', description: 'd' } }]])(
    '%j says so too',
    async (task) => {
      const { run } = await project({ 'site.yml': play(task) }, settings)
      expect((await run('run site.yml')).output).toContain('The region has no default VPC. Name a subnet or a VPC')
    },
  )
})

test('public_ip gives or withholds an address, and a change of it is drift', async () => {
  const { ok, ec2, write } = await project()
  const subnet = await ownSubnet(ec2)
  const file = (given) => stackFile({ a: { subnet, public_ip: given }, b: { subnet }, c: { public_ip: false } })
  const addressed = () => ec2.live().flatMap((each) => (each.PublicIpAddress ? tagsOf(each).Name : []))
  write('s.yml', file('{{ open | default(omit) }}'))
  await ok('up s.yml')
  expect(addressed()).toEqual([])
  await ok('plan s.yml -e open=false --exit-code')
  const { rows } = eventsIn(await ok('plan s.yml -e open=true --json'), 'plan')[0]
  expect(rows.filter(({ action }) => action === 'drift')).toMatchObject([
    { name: 's-a-1', details: ['public_ip: false -> true'] },
  ])
  await ok('up s.yml -e open=true --replace --yes')
  expect(addressed()).toEqual(['s-a-1'])
  await ok('plan s.yml -e open=true --exit-code')
})

test('a stack file sends no metadata option but the tokens, and leaves a hop limit as it is', async () => {
  const { ok, ec2 } = await project({ 's.yml': stackFile({ web: {} }) })
  const sent = new Set()
  ec2.onCall(({ parameters }) => {
    for (const key of parameters.keys()) if (key.startsWith('MetadataOptions')) sent.add(key)
  })
  await ok('up s.yml')
  await ec2.client.modifyInstanceMetadataOptions({ InstanceId: ec2.live()[0].id, HttpPutResponseHopLimit: 2 })
  await ok('up s.yml')
  expect([...sent]).toEqual(['MetadataOptions.HttpTokens'])
  expect(ec2.live()[0].MetadataOptions).toMatchObject({ HttpTokens: 'required', HttpPutResponseHopLimit: 2 })
})

test.each([
  ['down s.yml --yes', []],
  ['up s.yml --replace --yes -e size=t3.small', ['t3.small']],
  ['up s.yml --replace --destroy-first --yes -e size=t3.small', ['t3.small']],
  ['up s.yml --resize --yes -e size=t3.small', ['t3.small']],
])('stop protection holds against %s, until --force', async (command, types) => {
  const { ok, run, ec2 } = await project({ 's.yml': stackFile({ web: { type: "{{ size | default('t3.micro') }}" } }) })
  await ok('up s.yml')
  await ec2.client.modifyInstanceAttribute({ InstanceId: ec2.live()[0].id, DisableApiStop: { Value: true } })
  const { exit, output } = await run(command)
  expect([exit, ec2.totals.launched, ec2.live()[0].state]).toEqual([2, 1, 'running'])
  expect(output).toContain('it has stop protection')
  await ok(`${command} --force`)
  expect(ec2.live().map(({ InstanceType }) => InstanceType)).toEqual(types)
})

describe('an image name', () => {
  async function imageFor(group: object, region = 'us-east-1', faults = {}) {
    const { run, ec2 } = await project({ 's.yml': stackFile({ web: group }, { region }) }, { faults })
    const { output } = await run('up s.yml')
    const [home] = ec2.regions()
    return ec2.live().map(({ ImageId }) => home.world.catalogue.get(region, ImageId))[0] ?? output
  }

  test('amazon-linux-2023 is the line of the default kernel, not the first or the newest', async () => {
    expect((await imageFor({ image: 'amazon-linux-2023' })).Name).toMatch(/-kernel-6.12-x86_64$/)
  })

  test("is for the architecture that EC2 gives the type, or that the type's name suggests if EC2 may not be asked", async () => {
    expect((await imageFor({ type: 'p6e-gb200.36xlarge' })).Architecture).toBe('arm64')
    expect(
      (await imageFor({ type: 't4g.nano' }, 'us-east-1', { denied: ['DescribeInstanceTypes'] })).Architecture,
    ).toBe('arm64')
  })

  test.each([
    ['us-gov-west-1', 'ubuntu-24.04', '513442679011'],
    ['cn-north-1', 'amazon-linux-2023', '141808717104'],
  ])('in %s, %s comes from its publisher there', async (region, image, owner) => {
    expect((await imageFor({ image }, region)).OwnerId).toBe(owner)
  })

  test('that has no publisher in a partition says so', async () => {
    expect(await imageFor({ image: 'debian-13' }, 'us-gov-east-1')).toContain('debian-13 does not work in GovCloud')
  })
})

const VPC = '{{ net.vpc.id }}'

test.each(['run', 'up'])('under %s, what was just made is found though it drops out of listings', async (command) => {
  const table = {
    vpc_id: VPC,
    tags: { Name: 'out' },
    subnets: ['front'],
    routes: [{ dest: '0.0.0.0/0', gateway_id: 'igw' }],
  }
  const made = [
    { ec2_vpc_net: { name: 'net', cidr_block: '10.1.0.0/16' }, register: 'net' },
    { ec2_vpc_igw: { vpc_id: VPC } },
    { ec2_vpc_subnet: { vpc_id: VPC, cidr: '10.1.0.0/24', tags: { Name: 'front' } }, register: 'front' },
    { ec2_vpc_route_table: table },
    { ec2_security_group: { name: 'a', description: 'd', vpc_id: VPC } },
    { ec2_security_group: { name: 'b', description: 'd', vpc_id: VPC, rules: [{ ports: [1], group_name: 'a' }] } },
    launch('web', { vpc_subnet_id: '{{ front.subnet.id }}', security_groups: ['a', 'b'] }),
  ]
  const listed = step({ ec2_vpc_subnet_info: { filters: { 'vpc-id': VPC } } }, 'r.subnets | length == 1')
  const again = made.flatMap(({ register, ...task }) => step(task, 'r is not changed'))
  const { ok } = await project(
    { 'site.yml': play(...made, ...listed, ...listed, ...again) },
    { faults: { resourceFlicker: 600 } },
    { MUSTER_EC2_LAG: '5' },
  )
  expect((await ok(`${command} site.yml`)).output).toContain('failed=0')
})

test('an IPv6 block is waited for until it is associated', async () => {
  const block = '{{ net.vpc.ipv6_cidr_block_association_set[0].ipv6_cidr_block }}'
  const subnet = { vpc_id: VPC, cidr: '10.1.0.0/24', ipv6_cidr: block.replace(' }}', " | replace('/56', '/64') }}") }
  const site = play(
    { ec2_vpc_net: { name: 'net', cidr_block: '10.1.0.0/16', ipv6_cidr: true }, register: 'net' },
    ...step(
      { ec2_vpc_subnet: { ...subnet, assign_instances_ipv6: true } },
      "r.subnet.ipv6_cidr_block_association_set[0].ipv6_cidr_block_state.state == 'associated'",
    ),
    ...step(
      launch('web', { vpc_subnet_id: '{{ r.subnet.id }}' }),
      'r.instances[0].network_interfaces[0].ipv6_addresses | length == 1',
    ),
  )
  const { ok } = await project({ 'site.yml': site }, { faults: { ipv6Delay: 1 } })
  expect((await ok('up site.yml')).output).toContain('failed=0')
})

test("a group's removal outwaits a lingering interface, and not a live instance", async () => {
  const gone = { ec2_security_group: { name: 'app', state: 'absent' } }
  const site = play(
    { ec2_security_group: { name: 'app', description: 'd' } },
    launch('web', { security_groups: ['app'] }),
    ...refused(gone, 'It is held by network interface eni-'),
    { ec2_instance: { name: 'web', state: 'absent' } },
    gone,
  )
  const { ok, ec2 } = await project({ 'site.yml': site }, { faults: { lingeringInterface: 1.5 } })
  await ok('run site.yml')
  expect(ec2.leftovers()).toEqual([])
})

test('a stopped instance gets another profile once it runs, and the case of a name is no change', async () => {
  const file = stackFile({ web: { instance_profile: '{{ profile }}' } })
  const { ok, ec2 } = await project({ 's.yml': file })
  const up = async (profile: string) => (await ok(`up s.yml -e profile=${profile}`)).output
  await up('old')
  await ec2.client.stopInstances({ InstanceIds: [ec2.live()[0].id] })
  await expect.poll(() => ec2.live()[0].state).toBe('stopped')
  expect(await up('new')).toContain('keeps the instance profile old')
  await up('new')
  await up('NEW')
  expect(ec2.live()[0].IamInstanceProfile.Arn).toMatch(/\/new$/)
})

test("a role's own profile is known in another case", async () => {
  const role = (name: string, more = {}) => ({ iam_role: { name, assume_role_policy_document: TRUST_EC2, ...more } })
  const site = play(
    role('Web'),
    ...step(role('web'), 'r is not changed'),
    role('web', { state: 'absent', delete_instance_profile: true }),
    ...step({ iam_instance_profile: { name: 'Web', state: 'absent' } }, 'r is not changed'),
  )
  const { ok } = await project({ 'site.yml': site })
  expect((await ok('run site.yml')).output).not.toContain('exists without this role')
})

test('an instance with two interfaces says that it keeps its groups', async () => {
  const site = play(
    { ec2_security_group: { name: 'other', description: 'd' } },
    { ...launch('web'), register: 'web' },
    {
      ec2_eni: {
        subnet_id: '{{ web.instances[0].subnet_id }}',
        instance_id: '{{ web.instance_ids[0] }}',
        device_index: 1,
        attached: true,
      },
    },
    launch('web', { security_groups: ['other'] }),
  )
  const { ok } = await project({ 'site.yml': site })
  expect((await ok('run site.yml')).output).toContain('web keeps its security groups')
})

test('a volume that is busy with the very change has taken it, and refuses another', async () => {
  const faults = { volumeBusy: 600, drop: { ModifyVolume: 1 } }
  const { ok, run, ec2 } = await project({ 's.yml': stackFile({ web: { disk: '{{ size }}' } }) }, { faults })
  await ok('up s.yml -e size=10')
  await ok('up s.yml -e size=20 --resize --yes')
  expect(ec2.calls.ModifyVolume).toBe(2)
  const { exit, output } = await run('up s.yml -e size=30 --resize --yes')
  expect([exit, output]).toEqual([2, expect.stringContaining('IncorrectModificationState')])
})
