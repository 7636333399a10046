// The kinds that fit EC2's ways worst: a slow one, global ones, and one that takes no tags.
import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { KINDS, removalOrder } from '../../src/stack/kinds.ts'
import { folder } from '../support/cli.ts'
import { ONE_INSTANCE, TRUST_EC2 } from '../support/ec2.ts'
import { changeRecord, NETWORK, nat, policy, record, recordsIn, role, theirZone, ZONE } from '../support/services.ts'
import { eventsIn, launch, play, project, writes } from '../support/stack.ts'

const UP = 'up site.yml --stack s'
const DOWN = 'down --stack s --yes'
const elsewhere = () => ({ env: { HOME: folder() } })
const site = (tasks: object[], faults = {}) => project({ 'site.yml': play(...tasks) }, { faults })
const rows = (finished) =>
  eventsIn(finished, 'plan')[0].rows.map(({ action, kind, name }) => `${action} ${kind} ${name}`)

const KEY = { ec2_key: { name: 'k', key_type: 'ed25519' } }
const ROUTES = {
  ec2_vpc_route_table: {
    vpc_id: '{{ net.vpc.id }}',
    tags: { Name: 'private' },
    routes: [{ dest: '0.0.0.0/0', gateway_id: '{{ nat.nat_gateway_id }}' }],
  },
}
const EVERYTHING = [
  role('app', { managed_policies: ['ReadOnlyAccess'] }),
  policy('app', 'read'),
  ...NETWORK,
  nat({ wait: true }),
  ROUTES,
  launch('web', { iam_instance_profile: 'app', vpc_subnet_id: '{{ subnet.subnet.id }}' }),
  { route53_zone: { zone: ZONE } },
  record('www', '192.0.2.1', { wait: true }),
  record('*', '192.0.2.1'),
]

describe('the declarations', () => {
  test('put each kind before those that it depends on', () => {
    const order = removalOrder()
    expect(new Set(order.map(({ id }) => id)).size).toBe(KINDS.length)
    for (const kind of KINDS) {
      for (const needed of kind.dependsOn().filter((each) => each.kind !== kind)) {
        expect(order.indexOf(needed.kind), `${kind.id} needs ${needed.kind.id}`).toBeGreaterThan(order.indexOf(kind))
      }
    }
  })
})

test("a stack of every kind is planned, made once through AWS's delays, and removed from another machine", async () => {
  const slow = { natDelay: 1, iamLag: 0.2, profileLag: 2, dnsDelay: 0.5, dnsBusy: 0.3, resourceLag: 0.1, shortPages: 2 }
  const { ec2, ok } = await site(EVERYTHING, slow)
  expect(rows(await ok('plan site.yml --stack s --json'))).toEqual([
    'create role app',
    'create instance profile app',
    'create inline policy app/read',
    'create VPC net',
    'create internet gateway net gateway',
    'create subnet 10.1.0.0/24',
    expect.stringMatching(/^create address .* NAT$/),
    expect.stringMatching(/^create NAT gateway .* NAT$/),
    'create route table private',
    'create instance web',
    `create hosted zone ${ZONE}`,
    `create DNS record www.${ZONE} A`,
    `create DNS record *.${ZONE} A`,
  ])
  expect(writes(ec2.calls)).toEqual({})
  await ok(UP)
  const sent = writes(ec2.calls)
  const again = await ok(`${UP} --prune --yes`)
  expect(again.output).toMatch(/changed=0/)
  expect(writes(ec2.calls)).toEqual(sent)
  await ok(DOWN, elsewhere())
  expect(ec2.leftovers()).toEqual([])
})

test('a lost reply to any call that creates makes nothing twice', async () => {
  const calls =
    'CreateRole CreateInstanceProfile AddRoleToInstanceProfile AllocateAddress CreateNatGateway CreateHostedZone'
  const drop = Object.fromEntries([...calls.split(' '), 'ChangeResourceRecordSets'].map((call) => [call, 1]))
  const [calm, lossy] = [await site(EVERYTHING), await site(EVERYTHING, { drop })]
  await Promise.all([calm.ok(UP), lossy.ok(UP)])
  expect(lossy.ec2.leftovers()).toHaveLength(calm.ec2.leftovers().length)
  expect([...lossy.ec2.hostedZones()[0].tags.keys()]).toContain('muster:origin')
  await lossy.ok(DOWN, elsewhere())
  expect(lossy.ec2.leftovers()).toEqual([])
})

describe('which kinds are looked for', () => {
  const LATER = ['ListRoles', 'ListInstanceProfiles', 'ListHostedZones', 'DescribeNatGateways']

  test('a stack of the first kinds lives under a policy that allows no others, and never asks IAM or Route 53', async () => {
    const { ec2, ok } = await site([...NETWORK, launch('web')], { denied: LATER })
    for (const command of ['plan site.yml --stack s', UP, 'status --stack s', 'status', DOWN]) await ok(command)
    expect(LATER.filter((call) => ec2.calls[call])).toEqual(['DescribeNatGateways'])
    expect((await ok(DOWN)).stderr).toBe('')
    await ok('reap --yes')
  })

  test('a region in which a stack has nothing is not searched for them', async () => {
    const { ec2, ok } = await site([launch('web', { region: 'eu-west-1' })])
    for (const command of [UP, 'status --stack s', DOWN]) await ok(command)
    expect(LATER.filter((call) => ec2.calls[call])).toEqual([])
  })

  test("a role is found from another machine by the record on another region's instance", async () => {
    const { ec2, ok } = await site([launch('web', { region: 'eu-west-1' }), role('app', { region: 'us-east-1' })])
    await ok(UP)
    await ok('down site.yml --stack s --yes', elsewhere())
    expect(ec2.leftovers()).toEqual([])
  })

  test('a denied listing is an error once the stack has used the service', async () => {
    const { ec2, ok, run } = await site([KEY, role('app')])
    await ok(UP)
    ec2.setFaults({ denied: ['ListRoles'] })
    const { exit, output } = await run(DOWN, elsewhere())
    expect([exit, ec2.leftovers().length]).toEqual([1, 3])
    expect(output).toContain('iam:ListRoles')
  })

  test("one stack's role does not keep a narrower policy from listing and reaping the others", async () => {
    const { ec2, ok, write, names } = await site([launch('theirs'), role('app')])
    await ok(UP)
    write('site.yml', play(launch('mine')))
    await ok('up site.yml --stack plain --ttl 1s')
    ec2.setFaults({ denied: LATER })
    await sleep(1000)
    expect((await ok('status')).output).toContain('plain')
    await ok('reap --yes')
    expect(await names()).toEqual(['theirs'])
  })

  test('nothing is made that the credentials could not list', async () => {
    const { ec2, ok, run } = await site([KEY, role('app')], { denied: ['ListRoles'] })
    expect((await run(UP)).exit).toBe(2)
    await ok(DOWN)
    expect(ec2.leftovers()).toEqual([])
  })

  test('a stack with nothing in EC2 is found from another machine, and reaped', async () => {
    const { ec2, ok } = await site([role('app'), record('www', '192.0.2.1')])
    await theirZone(ec2)
    const before = ec2.leftovers()
    await ok(`${UP} --ttl 1h`)
    expect((await ok('status --stack s', elsewhere())).output).toContain('1 DNS record, 1 instance profile, 1 role')
    await ok('reap --yes', elsewhere())
    expect(ec2.roles()).toHaveLength(1)
    await ok(`${UP} --ttl 1s`)
    await sleep(1000)
    await ok('reap --yes', elsewhere())
    expect(ec2.leftovers()).toEqual(before)
  })

  test('a kill just after the first role is made does not hide it from another machine', async () => {
    const { ec2, ok, start } = await site([KEY, role('app')])
    const running = start(UP)
    ec2.whenCalled('CreateRole', () => running.child.kill('SIGKILL'))
    await running.finished
    expect(ec2.roles()).toHaveLength(1)
    await ok(DOWN, elsewhere())
    expect(ec2.leftovers()).toEqual([])
  })
})

describe('a global resource', () => {
  test("is not taken by a namesake's down in another region, nor changed by its up", async () => {
    const { ec2, ok, run, write } = await site([role('app')])
    const west = { env: { HOME: folder(), AWS_REGION: 'eu-west-1' } }
    await ok(UP)
    write('site.yml', play(role('app', { description: 'mine' })))
    expect((await run(UP, west)).output).toContain('role app belongs to the stack "s" in us-east-1')
    await ok(DOWN, west)
    expect(ec2.roles().map(({ description }) => description)).toEqual([undefined])
  })

  test("belongs to the region that the file's other tasks name", async () => {
    const { ec2, ok } = await site([role('app'), launch('web', { region: 'eu-west-1' })])
    await ok(UP)
    await ok(`${DOWN} --region eu-west-1`, elsewhere())
    expect(ec2.leftovers()).toEqual([])
  })

  test("stays, with its policies, while somebody else's instance uses it", async () => {
    const { ec2, ok, run } = await site([role('app'), policy('app', 'read')])
    await ok(UP)
    await ec2.client.runInstances({ ...ONE_INSTANCE, IamInstanceProfile: { Name: 'app' } })
    const { exit, output } = await run(DOWN)
    expect(exit).toBe(2)
    expect(output).toMatch(/it is used by i-.*it is used by instance profile app/s)
    expect([...ec2.instanceProfiles()[0].role.inlinePolicies.keys()]).toEqual(['read'])
  })

  test('that existed before keeps its trust, its policies and its place', async () => {
    const { ec2, ok, run, write } = await site([
      role('old', { managed_policies: [], create_instance_profile: false }),
      policy('old', 'added'),
    ])
    await ec2.iam.createRole({ RoleName: 'old', AssumeRolePolicyDocument: TRUST_EC2 })
    await ec2.iam.attachRolePolicy({ RoleName: 'old', PolicyArn: 'arn:aws:iam::aws:policy/ReadOnlyAccess' })
    expect((await ok(UP)).output).toMatch(/not done: detach ReadOnlyAccess.*"down" will leave its policy added/s)
    const trust = TRUST_EC2.replace('ec2.', 'lambda.')
    for (const task of [
      role('old', { assume_role_policy_document: trust }),
      role('old', { state: 'absent' }),
      policy('old', 'added', { state: 'absent' }),
    ]) {
      write('site.yml', play(task))
      expect((await run(UP)).output).toContain('this stack did not create')
    }
    await ok(DOWN)
    expect(ec2.roles()).toMatchObject([
      { trustPolicy: TRUST_EC2, tags: [], attachedArns: { size: 1 }, inlinePolicies: { size: 1 } },
    ])
  })
})

describe('a DNS record', () => {
  test('with no marker is used, and never overwritten or removed', async () => {
    const { ec2, ok, run, write } = await site([record('www', '192.0.2.1')])
    await theirZone(ec2, { www: '192.0.2.1' })
    await ok(UP)
    for (const task of [
      record('www', '192.0.2.2', { overwrite: true }),
      record('www', undefined, { state: 'absent' }),
    ]) {
      write('site.yml', play(task))
      expect((await run(UP)).output).toContain(`this stack did not create DNS record www.${ZONE} A`)
    }
    await ok(DOWN)
    expect(recordsIn(ec2)).toEqual({ www: '192.0.2.1' })
  })

  test("of another stack is refused, and of the stack's own is changed", async () => {
    const { ec2, ok, run, write } = await site([record('www', '192.0.2.1')])
    await theirZone(ec2)
    await ok(UP)
    write('site.yml', play(record('www', '192.0.2.2', { overwrite: true })))
    expect((await run('up site.yml --stack other')).output).toContain('belongs to the stack "s"')
    expect((await ok('plan site.yml --stack s')).output).toContain('value: 192.0.2.1 -> 192.0.2.2')
    await ok(UP)
    expect(recordsIn(ec2)).toEqual({ www: '192.0.2.2', '_muster-a.www': expect.stringContaining('"muster:stack=s"') })
  })

  test('that was deleted by hand is made again, or its marker is removed', async () => {
    const { ec2, ok } = await site([record('www', '192.0.2.1')])
    const zone = await theirZone(ec2)
    for (const command of [UP, UP]) {
      await ok(command)
      await changeRecord(ec2, zone, 'DELETE', 'www', '192.0.2.1')
    }
    await ok(DOWN)
    expect(recordsIn(ec2)).toEqual({})
  })

  test("of somebody else's keeps the stack's zone, and is named", async () => {
    const { ec2, ok, run } = await site([{ route53_zone: { zone: ZONE } }, record('www', '192.0.2.1')])
    await ok(UP)
    await changeRecord(ec2, ec2.hostedZones()[0].id, 'CREATE', 'mail', '192.0.2.9')
    const { exit, output } = await run(DOWN)
    expect([exit, recordsIn(ec2)]).toEqual([2, { mail: '192.0.2.9' }])
    expect(output).toContain(`it is held by A record mail.${ZONE}`)
  })
})

describe('--prune', () => {
  test('takes a dropped policy, record and NAT gateway with its address, as the plan said', async () => {
    const { ec2, ok, write } = await site(
      [role('app'), policy('app', 'read'), ...NETWORK, nat(), record('www', '192.0.2.1')],
      { natDelay: 0.5 },
    )
    await theirZone(ec2)
    await ok(UP)
    write('site.yml', play(role('app'), ...NETWORK))
    const pruned = rows(await ok('plan site.yml --stack s --prune --json')).filter((row) => row.startsWith('prune'))
    expect(pruned.map((row) => row.split(' ')[1])).toEqual(['DNS', 'inline', 'NAT', 'address'])
    await ok(`${UP} --prune --yes`, elsewhere())
    expect(ec2.leftovers().filter((id) => /^(nat|eip)|example/.test(id))).toEqual([])
    expect(ec2.roles()[0].inlinePolicies.size).toBe(0)
  })

  test('leaves a NAT gateway that a route still leads to, and a role that an instance still has', async () => {
    const web = launch('web', { iam_instance_profile: 'app' })
    const { ec2, ok, write } = await site([role('app'), policy('app', 'read'), web, ...NETWORK, nat(), ROUTES])
    await ok(UP)
    const before = ec2.leftovers()
    write(
      'site.yml',
      play(web, ...NETWORK, {
        ec2_vpc_route_table: { ...ROUTES.ec2_vpc_route_table, routes: [], purge_routes: false },
      }),
    )
    expect(rows(await ok('plan site.yml --stack s --prune --json')).filter((row) => row.startsWith('prune'))).toEqual(
      [],
    )
    expect((await ok(`${UP} --prune --yes`)).output).toMatch(/used by route table private.*used by NAT gateway/s)
    expect([ec2.leftovers(), ec2.roles()[0].inlinePolicies.size]).toEqual([before, 1])
  })

  test('does not count the policies of a role that a task removes', async () => {
    const { ok, write } = await site([role('app'), policy('app', 'read')])
    await ok(UP)
    write('site.yml', play(role('app', { state: 'absent', delete_instance_profile: true })))
    const planned = rows(await ok('plan site.yml --stack s --prune --json'))
    expect(planned).toEqual(['remove instance profile app', 'remove role app'])
  })

  test('leaves what a skipped task may still name', async () => {
    const { ec2, ok, write } = await site([role('app')])
    await ok(UP)
    write('site.yml', play(KEY, { ...role('app'), when: false }))
    expect((await ok(`${UP} --prune --yes`)).output).toContain('That is not pruned')
    expect(ec2.instanceProfiles()).toHaveLength(1)
  })
})

test('--down-on-failure removes the new role, policy, record and gateway, and nothing older', async () => {
  const { ec2, ok, run, write } = await site([role('old'), ...NETWORK])
  await theirZone(ec2)
  await ok(UP)
  const before = ec2.leftovers()
  write(
    'site.yml',
    play(role('old'), policy('old', 'read'), role('new'), ...NETWORK, nat(), record('www', '192.0.2.1'), { fail: {} }),
  )
  expect((await run(`${UP} --down-on-failure`)).exit).toBe(2)
  expect([ec2.leftovers(), ec2.roles()[0].inlinePolicies.size]).toEqual([before, 0])
})

test.each(['', '{"login": 1}'])(
  'a stack with nothing in EC2 is searched for whole if its record reads %j',
  async (damage) => {
    const { ec2, ok, write, stateFiles } = await project({ 'site.yml': play({ route53_zone: { zone: ZONE } }) })
    await ok('up site.yml')
    for (const { parentPath, name } of stateFiles()) writeFileSync(`${parentPath}/${name}`, damage)
    write('site.yml', play(launch('web')))
    await ok('up site.yml')
    await ok('down site.yml --yes')
    expect(ec2.leftovers()).toEqual([])
  },
)
