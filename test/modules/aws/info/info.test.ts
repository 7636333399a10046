import { expect, test } from 'vitest'
import { taskRunner } from '../../../support/aws-tasks.ts'
import { ec2ForTest, tagged } from '../../../support/ec2.ts'

test('image searches sort, slice, keep to their owner, and warn without one', async () => {
  const ec2 = await ec2ForTest()
  ec2.publishImage('ubuntu-24.04')
  ec2.publishImage('ubuntu-24.04', '111111111111')
  const name = '"ubuntu/images/*-24.04-amd64-*"'
  const { results, output } = await taskRunner(ec2).run(`
    - {ec2_ami_facts: {owners: 099720109477, filters: {name: ${name}, is_public: true}}, register: r_all}
    - {ec2_ami_find: {owner: 099720109477, name: ${name}, sort: name, sort_order: descending, sort_end: 1}, register: r_newest}
    - {ec2_ami_find: {name: ${name}}, register: r_anyones}
    - {ec2_ami_find: {owner: self, no_result_action: fail}, register: r_none, ignore_errors: true}`)
  const dates = results.all.images.map((image) => image.creation_date)
  expect(dates).toHaveLength(3)
  expect(dates).toEqual(dates.toSorted())
  expect(results.newest.results).toMatchObject([
    { ami_id: results.all.images[2].image_id, block_device_mapping: { '/dev/sda1': { size: 8 } } },
  ])
  expect(results.anyones.results).toHaveLength(4)
  expect(output.match(/names no owner/g)).toHaveLength(1)
  expect(results.none.msg).toBe('no image in us-east-1 matches')
})

test('ec2_tag adds, purges and removes by value, and never touches the tags of a stack', async () => {
  const ec2 = await ec2ForTest()
  const tags = { a: '1', b: '2', c: '3', 'muster:stack': 'shop' }
  const { InternetGatewayId: id } = (await ec2.client.createInternetGateway(tagged('internet-gateway', tags)))
    .InternetGateway
  const { results, output } = await taskRunner(ec2).run(`
    - {ec2_tag: {resource: ${id}, tags: {z: 9}}, check_mode: true, register: r_checked}
    - {ec2_tag: {resource: ${id}, state: absent, tags: {a: other, b: 2}}, register: r_by_value}
    - {ec2_tag: {resource: ${id}, tags: {c: 3, d: 4}, purge_tags: true}, register: r_purged}
    - {ec2_tag: {resource: ${id}, state: list}, register: r_listed}`)
  expect(results.checked, output).toMatchObject({ changed: true, added_tags: { z: '9' } })
  expect(results.by_value.tags).toEqual({ a: '1', c: '3' })
  expect([results.purged.added_tags, results.purged.removed_tags]).toEqual([{ d: '4' }, { a: '1' }])
  expect(results.listed.tags).toEqual({ c: '3', d: '4', 'muster:stack': 'shop' })
})

test('in check mode, a list of what is only planned holds it, with a warning', async () => {
  const { results, output } = await taskRunner(await ec2ForTest()).check(`
    - {ec2_vpc_net: {name: shop, cidr_block: 10.0.0.0/16}, register: made}
    - ec2_vpc_subnet: {vpc_id: "{{ made.vpc.id }}", cidr: 10.0.1.0/24}
    - {ec2_vpc_subnet_info: {filters: {vpc-id: "{{ made.vpc.id }}"}}, register: r_subnets}
    - {ec2_vpc_net_info: {vpc_ids: "{{ made.vpc.id }}"}, register: r_vpcs}`)
  expect(results.subnets?.subnets, output).toMatchObject([{ cidr_block: '10.0.1.0/24' }])
  expect(results.vpcs.vpcs).toMatchObject([{ tags: { Name: 'shop' } }])
  expect(output).toContain('cannot be known in advance')
})

test('ec2_ami_search gives the newest image of a release, of the kind asked for', async () => {
  const ec2 = await ec2ForTest()
  const { results, output } = await taskRunner(ec2).run(`
    - {ec2_ami_search: distro=ubuntu release=trusty, register: r_usual}
    - {ec2_ami_search: distro=ubuntu release=xenial virt=hvm store=ebs-ssd, register: r_hvm}
    - {ec2_ami_info: {owners: 099720109477, filters: {name: "*/hvm-ssd/ubuntu-xenial-*-amd64-*"}}, register: r_xenial}
    - {ec2_ami_search: distro=ubuntu release=noble, register: r_none, ignore_errors: true}`)
  const newest = results.xenial.images.at(-1)
  expect(results.hvm, output).toMatchObject({ ami: newest.image_id, serial: newest.name.slice(-8) })
  const { Images } = await ec2.client.describeImages({ ImageIds: [results.usual.ami] })
  expect(Images).toMatchObject([
    { VirtualizationType: 'paravirtual', Name: expect.stringContaining('/ebs/ubuntu-trusty') },
  ])
  expect(results.none.msg).toContain('no paravirtual image of Ubuntu noble')
})
