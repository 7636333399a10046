// NAT gateways, IAM and Route 53 under `run`, where no stack keeps track.
import { expect, test } from 'vitest'
import { isSamePolicy } from '../../../src/modules/aws/iam/policy-document.ts'
import { allow, NETWORK, nat, policy, record, recordsIn, role, theirZone, ZONE } from '../../support/services.ts'
import { play, project, refused, step, writes } from '../../support/stack.ts'

async function run(tasks: object[], faults = {}, prepare = async (_) => {}) {
  const { ec2, ok } = await project({ 'site.yml': play(...tasks.flat()) }, { faults })
  await prepare(ec2)
  await ok('run site.yml')
  return ec2
}

test('a NAT gateway is waited for, found by its address, and removed with it', async () => {
  const gone = { state: 'absent', nat_gateway_id: '{{ first }}', release_eip: true }
  const ec2 = await run(
    [
      NETWORK,
      step(nat({ wait: true, tags: { a: 'b' } }), 'r is changed', "r.state == 'available'"),
      { set_fact: { first: '{{ r.nat_gateway_id }}' } },
      step(
        nat({ eip_address: '{{ r.nat_gateway_addresses[0].public_ip }}' }),
        'r is not changed',
        "r.tags == {'a': 'b'}",
      ),
      step(nat({ if_exist_do_not_create: true, tags: {} }), 'r is changed', 'r.nat_gateway_id == first'),
      refused(nat({ eip_address: '192.0.2.1' }), 'the account has no Elastic IP'),
      refused(nat({ subnet_id: 'subnet-0123456789abcdef0' }), 'there is no subnet'),
      step({ ec2_vpc_nat_gateway: gone }, 'r is changed'),
      step({ ec2_vpc_nat_gateway: gone }, 'r is not changed'),
    ],
    { natDelay: 0.5 },
  )
  expect(ec2.leftovers().filter((id) => /^(nat|eip)/.test(id))).toEqual([])
})

test('a NAT gateway that fails says why, and one that is refused leaves no address', async () => {
  const [net, , subnet] = NETWORK
  await run([net, subnet, refused(nat({ wait: true }), 'no Internet gateway')], { natDelay: 0.1 })
  const ec2 = await run([NETWORK, refused(nat(), 'CreateNatGateway')], { denied: ['CreateNatGateway'] })
  expect(ec2.leftovers().filter((id) => id.startsWith('eip'))).toEqual([])
})

test('a role is changed only where it differs', async () => {
  const boundary = 'arn:aws:iam::aws:policy/PowerUserAccess'
  const names = "r.iam_role.attached_policies | map(attribute='policy_name') | sort"
  const ec2 = await run(
    [
      refused(role('app', { managed_policies: ['ReadOnlyAcces'] }), 'no managed policy named'),
      step(
        role('app', { managed_policies: ['ReadOnlyAccess'], description: 'd' }),
        'r is changed',
        `${names} == ['ReadOnlyAccess']`,
      ),
      step(role('app'), 'r is not changed'),
      step(
        role('app', { managed_policies: ['SecurityAudit'], purge_policies: false }),
        `${names} == ['ReadOnlyAccess', 'SecurityAudit']`,
      ),
      step(
        role('app', { managed_policies: ['SecurityAudit'], max_session_duration: 7200, boundary }),
        `${names} == ['SecurityAudit']`,
      ),
      step(role('app', { boundary, tags: { a: 'b' } }), 'r is changed', "r.iam_role.description == 'd'"),
      step(role('app', { boundary: '', tags: {} }), 'r is changed', 'r.iam_role.permissions_boundary is undefined'),
      step(policy('app', 'one'), 'r is changed'),
      step(policy('app', 'two', { skip_duplicates: true }), 'r is not changed', "r.policy_names == ['one']"),
      step(policy('app', 'one', { policy_json: allow('s3:*') }), 'r is changed'),
      refused(policy('nobody', 'one'), 'there is no role'),
      step({ iam_role_info: { path_prefix: '/' } }, "r.iam_roles[0].inline_policies == ['one']"),
      step(role('app', { state: 'absent', delete_instance_profile: true }), 'r is changed'),
      step(role('app', { state: 'absent' }), 'r is not changed'),
      step(policy('app', 'one', { state: 'absent' }), 'r is not changed'),
    ],
    { iamLag: 0.2 },
  )
  expect([ec2.leftovers(), ec2.calls.CreateRole]).toEqual([[], 1])
})

test.each([
  [{ Action: ['s3:Get', 's3:Put'] }, { Action: ['s3:Put', 's3:Get'] }, true],
  [{ Action: ['s3:Get'], Sid: '' }, { Action: 's3:Get' }, true],
  [{ Principal: { AWS: '123456789012' } }, { Principal: { AWS: 'arn:aws:iam::123456789012:root' } }, true],
  [{ Condition: { Bool: { a: true } } }, { Condition: { Bool: { a: 'true' } } }, true],
  [{ Action: 's3:Get' }, { NotAction: 's3:Get' }, false],
  [{ Resource: 'a%20b' }, { Resource: 'a b' }, false],
])('the statements %j and %j are the same: %s', (a, b, same) => {
  expect(isSamePolicy(JSON.stringify({ Statement: [a] }), encodeURIComponent(JSON.stringify({ Statement: b })))).toBe(
    same,
  )
})

test('a record is overwritten or removed only on the word of its task, and gets no marker', async () => {
  const weighted = (identifier: string, weight: number) =>
    record('pool', '192.0.2.1', { identifier, weight, region: 'us-east-1' })
  const ec2 = await run(
    [
      step(record('WWW', '192.0.2.1, 192.0.2.2', { wait: true }), 'r is changed'),
      step(record('www', '192.0.2.2,192.0.2.1'), 'r is not changed'),
      refused(record('www', '192.0.2.3'), 'exists and differs'),
      refused(record('www', '192.0.2.3', { state: 'absent' }), 'holds 192.0.2.1, 192.0.2.2'),
      refused(record('www', "{{ '' }}", { overwrite: true }), 'value is empty'),
      refused(record('www', '192.0.2.3', { record: 'www.other.test' }), 'is not in the zone'),
      refused(record('www', '192.0.2.3', { private_zone: true }), 'no private hosted zone'),
      refused(record('www', 'no address', { record: `new.${ZONE}` }), 'InvalidChangeBatch'),
      step(record('www', '192.0.2.3', { overwrite: true }), 'r is changed'),
      [weighted('a', 1), weighted('b', 2)],
      step(weighted('b', 2), 'r is not changed'),
      step(record('pool', undefined, { identifier: 'a', state: 'absent' }), 'r is changed'),
      step(
        record('near', '192.0.2.4', { identifier: 'eu', region: 'eu-west-1' }),
        "r.resource_record_sets[0].region == 'eu-west-1'",
      ),
    ],
    { dnsDelay: 0.3, dnsBusy: 0.2, shortPages: 1 },
    theirZone,
  )
  expect(recordsIn(ec2)).toEqual({ www: '192.0.2.3', pool: '192.0.2.1', near: '192.0.2.4' })
})

test('a private zone is told from a public one of its name, and follows its VPCs', async () => {
  const vpc = (name: string) => ({ id: `{{ ${name}.vpc.id }}`, region: 'us-east-1' })
  const zone = (more) => ({ route53_zone: { zone: ZONE, ...more } })
  const ec2 = await run(
    [
      [NETWORK[0], { ec2_vpc_net: { name: 'other', cidr_block: '10.2.0.0/16' }, register: 'other' }],
      step(zone({ vpcs: [vpc('net')] }), 'r is changed', 'r.private_zone'),
      step(zone({ vpcs: [vpc('net'), vpc('other')], comment: 'c' }), 'r is changed'),
      step(zone({ vpcs: [vpc('other')], comment: 'c' }), 'r is changed'),
      step(zone({ vpcs: [vpc('other')], comment: 'c' }), 'r is not changed'),
      step(zone({ state: 'absent' }), 'r is changed'),
      step({ route53_info: { query: 'hosted_zone', hosted_zone_method: 'count' } }, 'r.HostedZoneCount == 1'),
    ],
    {},
    theirZone,
  )
  expect(ec2.hostedZones()).toMatchObject([{ isPrivate: true, comment: 'c', vpcs: { length: 1 } }])
})

test('--check sends no change, and later tasks build on what it foresaw', async () => {
  const tasks = [
    ...NETWORK,
    nat(),
    role('app'),
    policy('app', 'read'),
    { route53_zone: { zone: ZONE } },
    record('www', '192.0.2.1'),
  ]
  const { ec2, ok } = await project({ 'site.yml': play(...tasks) })
  expect((await ok('run site.yml --check')).output).toContain(`changed=${tasks.length}`)
  expect(writes(ec2.calls)).toEqual({})
})
