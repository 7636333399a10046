import { expect, test } from 'vitest'
import { changedIn, taskRunner, writesTo } from '../../../support/aws-tasks.ts'
import { ec2ForTest, IMAGE } from '../../../support/ec2.ts'

const NETWORK = `
    - ec2_vpc_net: {name: "shop*", cidr_block: 10.0.0.9/16, ipv6_cidr: true, tags: {team: a}}
      register: r_vpc
    - set_fact: {vpc: "{{ r_vpc.vpc.id }}"}
    - ec2_vpc_subnet: {vpc_id: "{{ vpc }}", cidr: 10.0.1.0/24, az: us-east-1b, map_public: true, tags: {Name: front}}
      register: r_front
    - ec2_vpc_subnet: {vpc_id: "{{ vpc }}", cidr: 10.0.2.0/24}
      register: r_back
    - ec2_vpc_igw: {vpc_id: "{{ vpc }}"}
      register: r_gateway
    - ec2_vpc_route_table:
        vpc_id: "{{ vpc }}"
        tags: {Name: public}
        subnets: [front, 10.0.2.0/24]
        routes: [{dest: 0.0.0.0/0, gateway_id: igw}, {dest: "::/0", gateway_id: igw}, {dest: 10.5.0.0/16, gateway_id: nat-1}]
      register: r_routes`

const messages = (results) =>
  Object.fromEntries(Object.entries(results).flatMap(([name, { failed, msg }]) => (failed ? [[name, msg]] : [])))

test('check mode plans a network on an empty account; a run builds it; a second run changes nothing', async () => {
  const ec2 = await ec2ForTest({ faults: { shortPages: 1 } })
  const site = taskRunner(ec2)
  const all = ['back', 'front', 'gateway', 'routes', 'vpc']
  const checked = await site.check(NETWORK)
  expect(changedIn(checked.results), checked.output).toEqual(all)
  expect(checked.results.routes.route_table.routes[0].gateway_id).toBe(checked.results.gateway.gateway_id)
  expect(writesTo(ec2)).toEqual([])

  const { results, output } = await site.run(NETWORK)
  expect(changedIn(results), output).toEqual(all)
  expect(results.vpc.vpc).toMatchObject({ cidr_block: '10.0.0.0/16', tags: { Name: 'shop*', team: 'a' } })
  expect(results.front.subnet).toMatchObject({ availability_zone: 'us-east-1b', map_public_ip_on_launch: true })
  expect(results.routes.route_table.associations).toHaveLength(2)
  expect(results.routes.route_table.routes.slice(2)).toMatchObject([
    { destination_cidr_block: '0.0.0.0/0', gateway_id: results.gateway.gateway_id },
    { destination_ipv6_cidr_block: '::/0' },
    { nat_gateway_id: 'nat-1' },
  ])
  expect(Object.keys(checked.results.front.subnet).sort()).toEqual(Object.keys(results.front.subnet).sort())
  expect(changedIn((await site.run(NETWORK)).results)).toEqual([])
})

test('settings, blocks, routes and associations are brought in line', async () => {
  const ec2 = await ec2ForTest()
  const { results, exit, output } = await taskRunner(ec2).run(`${NETWORK}
    - ec2_vpc_net: {vpc_id: "{{ vpc }}", cidr_block: [10.0.0.0/16, 10.1.0.0/16], dns_hostnames: false, tags: {Name: "shop*", team: b}}
    - ec2_vpc_net: {name: "shop*", cidr_block: [10.0.0.0/16, 10.2.0.0/16], purge_cidrs: true}
    - ec2_vpc_net_facts: {filters: {cidr_block: 10.0.0.0/16}}
      register: r_vpcs
    - ec2_vpc_subnet:
        vpc_id: "{{ vpc }}"
        cidr: 10.0.1.0/24
        ipv6_cidr: "{{ r_vpc.vpc.ipv6_cidr_block_association_set[0].ipv6_cidr_block | replace('/56', '/64') }}"
        assign_instances_ipv6: true
      register: r_dual
    - ec2_vpc_subnet: {vpc_id: "{{ vpc }}", cidr: 10.0.1.0/24}
      register: r_single
    - ec2_vpc_route_table: {vpc_id: "{{ vpc }}", tags: {Name: private}, subnets: ["{{ r_back.subnet.id }}"]}
      register: r_private
    - ec2_vpc_route_table: {vpc_id: "{{ vpc }}", tags: {Name: public}, subnets: [], routes: [{dest: 0.0.0.0/0, gateway_id: nat-2}]}
      register: r_public
    - ec2_vpc_igw: {vpc_id: "{{ vpc }}", detach_vpc: true}
      register: r_detached`)
  expect(exit, output).toBe(0)
  const [vpc] = results.vpcs.vpcs
  expect([vpc.enable_dns_hostnames, vpc.tags]).toEqual([false, { Name: 'shop*', team: 'b' }])
  expect(vpc.cidr_block_association_set.map((each) => each.cidr_block)).toEqual(['10.0.0.0/16', '10.2.0.0/16'])
  expect(results.dual.subnet).toMatchObject({
    assign_ipv6_address_on_creation: true,
    map_public_ip_on_launch: false,
    ipv6_cidr_block: expect.stringMatching(/64$/),
  })
  expect(results.single.subnet).toMatchObject({ assign_ipv6_address_on_creation: false, ipv6_cidr_block: '' })
  expect(results.private.route_table.associations).toMatchObject([{ subnet_id: results.back.subnet.id }])
  expect(results.public.route_table.associations).toEqual([])
  expect(results.public.route_table.routes.filter((each) => each.gateway_id !== 'local')).toMatchObject([
    { nat_gateway_id: 'nat-2' },
  ])
  expect(results.detached).toMatchObject({ changed: true, vpc_id: null })
})

test('an address is reused, moved only when allowed, and released', async () => {
  const ec2 = await ec2ForTest({ bootSeconds: 0.6 })
  const { results, output } = await taskRunner(ec2).run(`
    - {ec2: {image: ${IMAGE}, instance_type: t3.micro, count: 2}, register: made}
    - {ec2_eip: {tags: {pool: other}}}
    - {ec2_eip: {tags: {pool: web}}, register: r_spare}
    - ec2_eip: {instance_id: "{{ made.instance_ids[0] }}", reuse_existing_ip_allowed: true, tag_name: pool, tag_value: web}
      register: r_reused
    - ec2_eip: {device_id: "{{ made.instance_ids[1] }}", ip: "{{ r_spare.public_ip }}"}
      register: r_taken
      ignore_errors: true
    - ec2_eip: {device_id: "{{ made.instance_ids[1] }}", ip: "{{ r_spare.public_ip }}", allow_reassociation: true}
    - ec2_eip: {device_id: "{{ made.instance_ids[0] }}", ip: "{{ r_spare.public_ip }}", state: absent, release_on_disassociation: true}
      register: r_stale
    - ec2_eip: {device_id: "{{ made.instance_ids[1] }}", state: absent, release_on_disassociation: true}
      register: r_released`)
  expect(results.reused?.public_ip, output).toBe(results.spare.public_ip)
  expect(messages(results)).toEqual({ taken: expect.stringMatching(/is in use by i-/) })
  expect(results.stale.changed).toBe(false)
  expect(results.released).toMatchObject({ disassociated: true, released: true })
  expect(ec2.leftovers().filter((id) => id.startsWith('eipalloc-'))).toHaveLength(1)
})

test('bad input and empty selectors are refused, and nothing is made or removed', async () => {
  const ec2 = await ec2ForTest()
  const cases = {
    'ec2_vpc_net: {name: "{{ empty }}", cidr_block: 10.0.0.0/16, state: absent}': /name is empty/,
    'ec2_vpc_net: {cidr_block: "{{ block }}", state: absent}': /name or vpc_id is needed/,
    'ec2_vpc_net: {name: x, cidr_block: "{{ empty }}10.0.0/16"}': /must be an IPv4 block/,
    'ec2_vpc_net: {name: twin, cidr_block: "{{ block }}", state: absent}': /more than one VPC/,
    'ec2_vpc_subnet: {vpc_id: "{{ empty }}", cidr: 10.0.1.0/24, state: absent}': /vpc_id is empty/,
    'ec2_vpc_subnet: {vpc_id: "{{ vpc }}", cidr: 10.9.1.0/24}': /InvalidSubnet.Range/,
    'ec2_vpc_igw: {state: absent}': /vpc_id or internet_gateway_id is needed/,
    'ec2_vpc_igw: {vpc_id: vpc-0000000000000000a}': /there is no VPC/,
    'ec2_vpc_route_table: {vpc_id: "{{ vpc }}", tags: {}, state: absent}': /which route table to remove/,
    'ec2_vpc_route_table: {vpc_id: "{{ vpc }}", tags: {Name: new}, subnets: [frnt]}': /has no subnet "frnt"/,
    'ec2_vpc_route_table: {vpc_id: "{{ vpc }}", routes: [{dest: "{{ block }}"}]}': /exactly one target/,
    'ec2_eip: {state: absent}': /which address to remove/,
    'ec2_eip: {device_id: i-0000000000000000a}': /there is no instance/,
    'ec2_eip: {device_id: "{{ empty }}", state: absent}': /device_id is empty/,
    'ec2_vol: {instance: None, state: absent}': /which volume is meant/,
    'ec2_vol: {volume_size: 1}': /zone or instance is needed/,
    'ec2_tag: {resource: "{{ empty }}", tags: {}, purge_tags: true}': /resource is empty/,
  }
  const attempts = Object.keys(cases).map((task, n) => `\n    - {${task}, register: r_bad${n}, ignore_errors: true}`)
  const twins = '\n    - {ec2_vpc_net: {name: twin, cidr_block: "{{ block }}", multi_ok: true}, loop: [1, 2]}'
  const { results, output } = await taskRunner(ec2).run(NETWORK + twins + attempts.join(''), {
    empty: '',
    block: '10.3.0.0/16',
  })
  expect(messages(results), output).toEqual(
    Object.fromEntries(Object.values(cases).map((pattern, n) => [`bad${n}`, expect.stringMatching(pattern)])),
  )
  expect(ec2.leftovers().map((id) => id.split('-')[0])).toEqual(['vpc', 'vpc', 'vpc', 'subnet', 'subnet', 'igw', 'rtb'])
})
