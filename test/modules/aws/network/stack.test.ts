import { expect, test } from 'vitest'
import { changedIn, taskRunner, writesTo } from '../../../support/aws-tasks.ts'
import { ec2ForTest, IMAGE, tagged, tagsOf } from '../../../support/ec2.ts'

// Under Ansible, the last four tasks would add another resource on every run.
const EVERYTHING = `
    - {ec2_vpc_net: {name: shop, cidr_block: 10.0.0.0/16}, register: r_vpc}
    - {ec2_vpc_subnet: {vpc_id: "{{ r_vpc.vpc.id }}", cidr: 10.0.1.0/24, tags: {Name: front}}, register: r_subnet}
    - {ec2_vpc_igw: {vpc_id: "{{ r_vpc.vpc.id }}"}, register: r_gateway}
    - ec2_instance: {name: web, image_id: ${IMAGE}, instance_type: "{{ type | default('t3.micro') }}", vpc_subnet_id: "{{ r_subnet.subnet.id }}"}
      register: r_web
    - {ec2_tag: {resource: "{{ r_web.instance_ids[0] }}", tags: {role: web}}, register: r_tag}
    - {ec2_eip: {device_id: "{{ r_web.instance_ids[0] }}"}, register: r_address}
    - ec2_vpc_route_table: {vpc_id: "{{ r_vpc.vpc.id }}", subnets: [front], routes: [{dest: 0.0.0.0/0, gateway_id: igw}]}
      register: r_routes
    - {ec2_vol: {instance: "{{ r_web.instance_ids[0] }}", volume_size: 2}, register: r_volume}
    - {ec2_eip: {}, register: r_spare}
    - {ec2_vol: {zone: us-east-1a, volume_size: 1}, register: r_loose}`
const ONE_OF_EACH = ['i', 'vpc', 'subnet', 'igw', 'rtb', 'eipalloc', 'eipalloc', 'vol', 'vol']

const kindsIn = (ec2) => ec2.leftovers().map((id) => id.split('-')[0])

test('plan changes nothing, up converges, and down leaves nothing', async () => {
  const ec2 = await ec2ForTest()
  const site = taskRunner(ec2)
  const plan = await site.plan(EVERYTHING)
  expect(plan.exit, plan.output).toBe(0)
  expect(writesTo(ec2)).toEqual([])

  const first = await site.up(EVERYTHING)
  expect(first.exit, first.output).toBe(0)
  // Only ec2_tag makes a call for tags: ownership came with each creating call.
  expect(ec2.calls.CreateTags).toBe(1)
  const second = await site.up(EVERYTHING)
  expect(changedIn(second.results), second.output).toEqual([])
  expect(second.output).not.toMatch(/orphan/i)
  expect(kindsIn(ec2)).toEqual(ONE_OF_EACH)

  expect((await site.down()).exit).toBe(0)
  expect(ec2.leftovers()).toEqual([])
})

test('a lost reply to any change, with lag, still gives one of each', async () => {
  const creations = [
    'CreateVpc',
    'CreateSubnet',
    'CreateInternetGateway',
    'CreateRouteTable',
    'AllocateAddress',
    'CreateVolume',
  ]
  const links = ['AttachInternetGateway', 'CreateRoute', 'AssociateRouteTable', 'AssociateAddress', 'AttachVolume']
  const drop = Object.fromEntries([...creations, ...links].map((action) => [action, 1]))
  const ec2 = await ec2ForTest({ faults: { drop, resourceLag: 0.1 } })
  const { exit, output } = await taskRunner(ec2).up(EVERYTHING)
  expect(exit, output).toBe(0)
  expect(kindsIn(ec2)).toEqual(ONE_OF_EACH)
})

test('two runs at once end with one of each', async () => {
  const ec2 = await ec2ForTest()
  // Each creating call waits for the other run's, so both find nothing and both create.
  const waiting = new Map<string, () => void>()
  ec2.onCall(({ action, moment }) => {
    if (moment === 'after' || !/^(CreateVpc|CreateInternetGateway|CreateRouteTable)$/.test(action)) return
    return waiting.has(action) ? waiting.get(action)() : new Promise<void>((resolve) => waiting.set(action, resolve))
  })
  const runs = await Promise.all([taskRunner(ec2).up(EVERYTHING), taskRunner(ec2).up(EVERYTHING)])
  for (const { exit, output } of runs) expect(exit, output).toBe(0)
  expect(ec2.calls.CreateVpc).toBe(2)
  expect(kindsIn(ec2)).toEqual(ONE_OF_EACH)
})

test('what a failed run made and did not attach is taken up by the next', async () => {
  const ec2 = await ec2ForTest()
  const site = taskRunner(ec2)
  for (const action of ['ModifyVpcAttribute', 'AttachInternetGateway', 'AssociateAddress', 'AttachVolume'] as const) {
    ec2.setFaults({ denied: [action] })
    expect((await site.up(EVERYTHING)).output).toContain(`${action} failed`)
  }
  ec2.setFaults({})
  expect((await site.up(EVERYTHING)).exit).toBe(0)
  expect(kindsIn(ec2)).toEqual(ONE_OF_EACH)
  expect(ec2.live()[0].PublicDnsName).toMatch(/^ec2-/)
})

test('what existed before is used, but not tagged, purged or removed', async () => {
  const ec2 = await ec2ForTest()
  const { client } = ec2
  const { VpcId } = (await client.createVpc({ CidrBlock: '10.0.0.0/16', ...tagged('vpc', { Name: 'shop' }) })).Vpc
  const { SubnetId } = (await client.createSubnet({ VpcId, CidrBlock: '10.0.1.0/24' })).Subnet
  await client.modifySubnetAttribute({ SubnetId, MapPublicIpOnLaunch: { Value: true } })
  const { RouteTableId } = (await client.createRouteTable({ VpcId, ...tagged('route-table', { Name: 'old' }) }))
    .RouteTable
  await client.createRoute({ RouteTableId, DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: 'nat-1' })
  await client.associateRouteTable({ RouteTableId, SubnetId })
  const [before, writes] = [ec2.leftovers(), { ...ec2.calls }]

  const site = taskRunner(ec2)
  const { results, output } = await site.up(`
    - {ec2_vpc_net: {name: shop, cidr_block: 10.0.0.0/16, tags: {team: a}}, register: r_vpc}
    - {ec2_vpc_subnet: {vpc_id: ${VpcId}, cidr: 10.0.1.0/24}, register: r_subnet}
    - {ec2_vpc_route_table: {vpc_id: ${VpcId}, tags: {Name: old}, subnets: []}, register: r_routes}
    - {ec2_tag: {resource: ${VpcId}, tags: {team: a}}, register: r_tag}
    - {ec2_vpc_route_table: {vpc_id: ${VpcId}, subnets: [${SubnetId}]}, register: r_steal, ignore_errors: true}
    - {ec2_vpc_subnet: {vpc_id: ${VpcId}, cidr: 10.0.1.0/24, state: absent}, register: r_remove, ignore_errors: true}`)
  expect(results.vpc?.vpc.id, output).toBe(VpcId)
  expect(changedIn(results)).toEqual([])
  expect(output).toContain('remove the route to 0.0.0.0/0')
  for (const { msg } of [results.steal, results.remove]) expect(msg).toContain('this stack did not create')
  await site.down()
  expect(ec2.leftovers()).toEqual(before)
  for (const action of writesTo(ec2)) expect(ec2.calls[action], action).toBe(writes[action])
})

test("another stack's resources are never changed, and its names are free", async () => {
  const ec2 = await ec2ForTest()
  const theirs = (await taskRunner(ec2, 'theirs').up(EVERYTHING)).results
  const before = ec2.leftovers()
  const [vpc, instance] = [theirs.vpc.vpc.id, theirs.web.instance_ids[0]]
  const attempts = [
    'ec2_vpc_net: {name: shop, cidr_block: 10.0.0.0/16, state: absent}',
    `ec2_vpc_net: {vpc_id: ${vpc}, dns_hostnames: false}`,
    `ec2_vpc_subnet: {vpc_id: ${vpc}, cidr: 10.0.1.0/24, map_public: true}`,
    `ec2_vpc_igw: {vpc_id: ${vpc}, state: absent}`,
    `ec2_vpc_route_table: {lookup: id, route_table_id: ${theirs.routes.route_table.id}}`,
    `ec2_vpc_route_table: {vpc_id: ${vpc}, subnets: [front]}`,
    `ec2_eip: {device_id: ${instance}, state: absent}`,
    `ec2_eip: {public_ip: ${theirs.spare.public_ip}, state: absent}`,
    `ec2_vol: {id: ${theirs.volume.volume_id}, instance: None}`,
    `ec2_vol: {instance: ${instance}, volume_size: 1, device_name: /dev/sdg}`,
    `ec2_tag: {resource: ${instance}, tags: {role: db}}`,
  ].map((task, n) => `\n    - {${task}, register: r_try${n}, ignore_errors: true}`)
  const site = taskRunner(ec2)
  const { results, output } = await site.up(
    `${attempts.join('')}\n    - {ec2_vpc_net: {name: shop, cidr_block: 10.0.0.0/16}, register: r_own}`,
  )
  for (const n of attempts.keys()) {
    expect(results[`try${n}`]?.msg, attempts[n] + output).toContain('belongs to the stack "theirs"')
  }
  const [own] = (await ec2.client.describeVpcs({ VpcIds: [results.own.vpc.id] })).Vpcs
  expect(tagsOf(own)['muster:stack']).toBe('mine')
  await site.down()
  expect(ec2.leftovers()).toEqual(before)
})

test("an instance's successor inherits its address and its volume, and down keeps a volume that is marked", async () => {
  const ec2 = await ec2ForTest()
  const site = taskRunner(ec2)
  const tasks = EVERYTHING.replace('volume_size: 2', 'volume_size: 2, delete_on_termination: false')
  const first = (await site.up(tasks)).results
  await ec2.client.terminateInstances({ InstanceIds: first.web.instance_ids })
  const { results: second, output } = await site.up(tasks)
  expect(second.web?.instance_ids, output).not.toEqual(first.web.instance_ids)
  expect(ec2.live()[0].PublicIpAddress).toBe(first.address.public_ip)
  expect(second.volume.volume).toMatchObject({
    id: first.volume.volume_id,
    attachment_set: [{ instance_id: second.web.instance_ids[0] }],
  })
  await site.down()
  expect(ec2.leftovers()).toEqual([first.volume.volume_id])
})
