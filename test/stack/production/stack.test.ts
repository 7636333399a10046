import { expect, test } from 'vitest'
import { folder } from '../../support/cli.ts'
import { TRUST_EC2, tagsOf } from '../../support/ec2.ts'
import { CERTIFICATE, census, DOWN, production, productionFile, WHOLE } from '../../support/production.ts'
import { allow } from '../../support/services.ts'
import { eventsIn, project, stackFile, writes } from '../../support/stack.ts'

/** Each security group's inbound rules, without the stack's prefix. */
async function rulesIn({ client }) {
  const groups = (await client.describeSecurityGroups()).SecurityGroups.filter(
    ({ GroupName }) => GroupName !== 'default',
  )
  const nameOf = (id) => groups.find(({ GroupId }) => GroupId === id).GroupName.replace('muster/', '')
  const rules = ({ FromPort = 'all', IpRanges = [], UserIdGroupPairs = [] }) =>
    [...IpRanges.map(({ CidrIp }) => CidrIp), ...UserIdGroupPairs.map(({ GroupId }) => nameOf(GroupId))].map(
      (from) => `${FromPort} ${from}`,
    )
  return Object.fromEntries(
    groups.map(({ GroupId, IpPermissions = [] }) => [nameOf(GroupId), IpPermissions.flatMap(rules).sort()]),
  )
}

const groupsOf = ({ SecurityGroups }) => SecurityGroups.map(({ GroupName }) => GroupName.replace('muster/', '')).sort()

test("a plan makes a new group's security group once, though an older group's rule names it first", async () => {
  const stack = await project({ 's.yml': stackFile({ db: { ports: [80] } }) })
  await stack.ok('up s.yml')
  stack.write('s.yml', stackFile({ db: { ports: [{ port: 80, from: 'web' }] }, web: {} }))
  const created = eventsIn(await stack.ok('plan s.yml --json'), 'plan')[0].rows.filter(
    ({ action }) => action === 'create',
  )
  expect(created.map(({ name }) => name)).toEqual([expect.stringMatching(/\/web$/), expect.stringMatching(/web-1$/)])
})

test('a production stack is planned, comes up, converges, and goes down from another machine', async () => {
  const stack = await production()
  const { ec2, ok, named, live } = stack
  const plan = await ok('plan s.yml')
  expect(plan.stdout.match(/^(Network|Access|Machines|Traffic)$/gm)).toEqual([
    'Network',
    'Access',
    'Machines',
    'Traffic',
  ])
  expect(plan.stdout).toContain('28 to create.')
  expect(stack.left()).toEqual([])

  expect((await ok('up s.yml')).stdout).toContain('URL: http://shop.example.test/')
  expect(census(stack.left())).toEqual(WHOLE)
  const places = (await live()).map(
    (each) => `${tagsOf(each).Name} ${each.Placement.AvailabilityZone} ${Boolean(each.PublicIpAddress)}`,
  )
  expect(places.sort()).toEqual([
    's-db-1 us-east-1a false',
    's-gate-1 us-east-1a true',
    's-web-1 us-east-1a false',
    's-web-2 us-east-1b false',
    's-web-3 us-east-1a false',
  ])
  expect(await rulesIn(ec2)).toEqual({
    s: [],
    's/@ssh': ['22 10.0.0.0/8'],
    's/@load-balancer': ['80 0.0.0.0/0'],
    's/gate': [],
    's/web': ['22 s/gate', '8080 s/@load-balancer'],
    's/db': ['22 s/gate', '5432 s/web'],
  })
  expect([groupsOf(await named('s-gate-1')), groupsOf(await named('s-db-1'))]).toEqual([
    ['s', 's/@ssh', 's/gate'],
    ['s', 's/db'],
  ])
  expect((await named('s-web-1')).IamInstanceProfile.Arn).toMatch(/\/muster\/s\.web\.us-east-1$/)
  expect(tagsOf(await named('s-db-1'))['muster:host']).toContain('via=gate-1')
  expect(ec2.targets().map(({ state }) => state)).toEqual(['healthy', 'healthy', 'healthy'])

  // Only the roles at muster's own path are read.
  await ec2.iam.createRole({ RoleName: 'other', AssumeRolePolicyDocument: TRUST_EC2 })
  const read = new Set()
  ec2.onCall(({ action, parameters }) => action === 'GetRole' && read.add(parameters.get('RoleName')))
  const before = writes(ec2.calls)
  expect((await ok('plan s.yml --exit-code')).stdout).toContain('unchanged: 5 instances, 1 volume')
  await ok('up s.yml')
  expect(writes(ec2.calls)).toEqual(before)
  const elsewhere = { env: { HOME: folder() } }
  expect(eventsIn(await ok('status --stack s --json', elsewhere), 'stack')[0].urls).toEqual([
    'http://shop.example.test/',
  ])
  await ok('down --stack s --yes --force --delete-volumes', elsewhere)
  expect([[...read], stack.left()]).toEqual([['s.web.us-east-1'], [expect.stringMatching(/role\/other$/)]])
})

test('a certificate turns HTTP into a redirect, and the name follows the file', async () => {
  const load_balancer = { to: 'web:80', dns: '{{ name | default(omit) }}', certificate: '{{ arn | default(omit) }}' }
  const { ec2, ok, run } = await production(stackFile({ web: {} }, { load_balancer }))
  const listeners = () =>
    ec2
      .balancers()[0]
      .listeners.map(({ Port, DefaultActions }) => `${Port} ${DefaultActions[0].Type}`)
      .sort()
  expect((await ok('up s.yml')).stdout).toMatch(/URL: http:\/\/s-\S+\.invalid\//)
  expect(listeners()).toEqual(['80 forward'])
  expect(await run('up s.yml -e arn=mine')).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining(`"mine" is not a certificate's ARN`),
  })
  expect((await ok(`up s.yml -e name=www.example.test -e arn=${CERTIFICATE}`)).stdout).toContain(
    'URL: https://www.example.test/',
  )
  expect(listeners()).toEqual(['443 forward', '80 redirect'])
  expect((await rulesIn(ec2))['s/@load-balancer']).toEqual(['443 0.0.0.0/0', '80 0.0.0.0/0'])
  await ok(`plan s.yml --exit-code -e name=www.example.test -e arn=${CERTIFICATE}`)
})

test('isolating a living stack closes the shared group only once the hosts have their own', async () => {
  const groups = { a: { ports: [{ port: 1, from: 'b' }] }, b: { ports: [{ port: 2, from: ['a', '192.0.2.1'] }] } }
  const { ec2, ok, write } = await project({ 's.yml': stackFile({ a: {}, b: {} }) })
  await ok('up s.yml')
  write('s.yml', stackFile(groups, { isolate: true }))
  const created = eventsIn(await ok('plan s.yml --json'), 'plan')[0].rows.filter(({ action }) => action === 'create')
  expect(created.map(({ name }) => name).sort()).toEqual(['muster/s/@ssh', 'muster/s/a', 'muster/s/b'])
  const order = []
  ec2.onCall(
    ({ action, moment }) => moment === 'before' && /^(Revoke|ModifyInstance)/.test(action) && order.push(action),
  )
  await ok('up s.yml')
  expect(order).toEqual(['ModifyInstanceAttribute', 'ModifyInstanceAttribute', 'RevokeSecurityGroupIngress'])
  expect(await rulesIn(ec2)).toEqual({
    s: [],
    's/@ssh': ['22 10.0.0.0/8'],
    's/a': ['1 s/b'],
    's/b': ['2 192.0.2.1/32', '2 s/a'],
  })
})

test('a kept volume follows its slot, pins its zone, grows with --resize, and is found again after a down', async () => {
  const file = (zones, size = 20) =>
    stackFile({ db: { volumes: [{ size: 5 }, { size, keep: true }] } }, { network: { zones } })
  const { ec2, ok, run, write, named } = await project({ 's.yml': file(2) }, { faults: { fullZones: 1 } })
  const kept = () =>
    ec2
      .regions()[0]
      .volumes.all()
      .filter((each) => 'muster:keep' in tagsOf(each))
  const holder = async () => [
    kept().length,
    kept()[0].Attachments[0]?.InstanceId === (await named('s-db-1')).InstanceId,
  ]
  await ok('up s.yml')
  expect(kept()).toMatchObject([{ AvailabilityZone: 'us-east-1b', Encrypted: true, VolumeType: 'gp3' }])
  expect((await named('s-db-1')).BlockDeviceMappings.map(({ DeviceName }) => DeviceName).slice(1)).toEqual([
    '/dev/sdf',
    '/dev/sdp',
  ])
  ec2.setFaults({})
  expect((await ok('plan s.yml --recreate db')).stdout).toContain('Downtime for s-db-1')
  await ok('up s.yml --recreate db --yes')
  expect(await holder()).toEqual([1, true])

  write('s.yml', file(2, 30))
  expect((await ok('up s.yml')).stdout).toMatch(/without --resize\n +size: 20 GiB -> 30 GiB/)
  expect(kept()[0].Size).toBe(20)
  await ok('up s.yml --resize --yes')
  expect([kept()[0].Size, tagsOf(await named('s-db-1'))['muster:grow']]).toEqual([30, '/dev/sdp'])

  write('s.yml', file(['us-east-1a', 'us-east-1c'], 30))
  const moved = await run('up s.yml --replace --yes')
  expect([moved.exit, await holder()]).toEqual([2, [1, true]])
  expect(moved.output).toContain("this instance's volume is in us-east-1b")

  await ok('down s.yml --yes')
  expect(ec2.leftovers()).toEqual([kept()[0].id])
  write('s.yml', file(2, 30))
  await ok('up s.yml', { env: { HOME: folder() } })
  expect(await holder()).toEqual([1, true])
})

test('a large group spreads over its subnets in batches, and a new zone is no drift', async () => {
  const file = (zones) => stackFile({ web: { count: 24 } }, { network: { zones } })
  const { ec2, ok, write, live } = await project({ 's.yml': file(2) })
  await ok('up s.yml')
  const inFirst = (await live()).filter(({ Placement }) => Placement.AvailabilityZone === 'us-east-1a')
  expect([inFirst.length, ec2.totals.launched, ec2.calls.RunInstances]).toEqual([12, 24, 2])
  write('s.yml', file(3))
  expect(eventsIn(await ok('up s.yml --json'), 'stack')[0].attention).toEqual([])
})

test('groups and a load balancer can use subnets and security groups that exist', async () => {
  const { ec2, ok, write, live } = await project()
  const subnet = (await ec2.client.describeSubnets()).Subnets.slice(1).map(({ SubnetId }) => SubnetId)
  await ec2.client.createSecurityGroup({ GroupName: 'office', Description: 'd' })
  const before = ec2.leftovers()
  const role = { inline: { read: allow('s3:GetObject'), write: allow('s3:PutObject').Statement } }
  write(
    's.yml',
    stackFile({ web: { count: 2, subnet, security_groups: ['office'], role } }, { load_balancer: { to: 'web:80' } }),
  )
  await ok('up s.yml')
  expect((await live()).map(({ SubnetId }) => SubnetId).sort()).toEqual(subnet.toSorted())
  expect(groupsOf((await live())[0])).toEqual(['office', 's', 's/web'])
  expect(
    ec2
      .balancers()[0]
      .AvailabilityZones.map(({ SubnetId }) => SubnetId)
      .sort(),
  ).toEqual(subnet.toSorted())
  expect([...ec2.roles()[0].inlinePolicies.keys()]).toEqual(['read', 'write'])
  await ok(DOWN)
  expect(ec2.leftovers()).toEqual(before)
})

test('contradictions are errors, each at its line, before anything is made', async () => {
  const stack = await production()
  const { ec2, write, run } = stack
  const record = (Name, Type, Value) => ({
    Action: 'CREATE',
    ResourceRecordSet: { Name, Type, TTL: 60, ResourceRecords: [{ Value }] },
  })
  const Changes = [record('taken.example.test', 'A', '192.0.2.1'), record('alias.example.test', 'CNAME', 'example.org')]
  await ec2.route53.changeResourceRecordSets({ HostedZoneId: stack.zoneId, ChangeBatch: { Changes } })
  const before = writes(ec2.calls)
  const named = (dns) => productionFile({}, { load_balancer: { to: 'web:80', dns } })
  const cases = [
    [productionFile({ via: undefined }), 'private', '"web" is private, and nothing leads to it'],
    [productionFile({ via: 'gat' }), 'via', 'Did you mean "gate"?'],
    [productionFile({ via: 'db' }, {}, { via: 'web' }), 'via', 'via goes in a circle'],
    [stackFile({ gate: { count: '{{ 0 }}' }, web: { via: 'gate' } }), 'via', 'whose count is 0'],
    [productionFile({}, {}, { ports: [{ port: 1, from: 'webs' }] }), 'ports', 'from names "webs", which is no group'],
    [productionFile({ ports: [{ port: 22, from: '0.0.0.0/0' }] }), 'ports', 'only a group can be let in to port 22'],
    [productionFile({ public_ip: true }), 'public_ip', 'is private, so it cannot have public_ip'],
    [productionFile({ instance_profile: 'p' }), 'role', 'both a role and an instance_profile'],
    [productionFile({ role: { policies: ['AmazonS3ReadOnlyAcess'] } }), 'policies', 'there is no managed policy'],
    [productionFile({ subnet: 'subnet-1' }), 'subnet', "cannot have subnet in the stack's own network"],
    [productionFile({ zones: ['us-east-1c'] }), 'zones', "the network's zones are us-east-1a, us-east-1b"],
    [productionFile({}, { network: { zones: 1 } }), 'network', 'a load balancer needs two zones'],
    [productionFile({}, { network: { zones: 4 } }), 'network', "this region's zones are"],
    [productionFile({}, { network: { cidr: '10.0.0.1/16' } }), 'cidr', "cannot be a network's cidr"],
    [productionFile({}, { load_balancer: { to: 'www:80' } }), 'to', 'to names "www"'],
    [productionFile({}, {}, { volumes: [{ size: 1, keeps: true }] }), 'keeps', 'Did you mean "keep"?'],
    [
      productionFile({}, {}, { volumes: [{ size: "{{ '' | int }}", keep: true }] }),
      'volumes',
      'size is 0 only because',
    ],
    [named('shop.example.org'), 'dns', 'no public hosted zone of this account holds shop.example.org'],
    [named('taken.example.test'), 'dns', 'this stack did not create DNS record taken.example.test A'],
    [named('alias.example.test'), 'dns', 'this stack did not create DNS record alias.example.test CNAME'],
  ]
  for (const [file, key, words] of cases) {
    write('s.yml', file)
    const { exit, output } = await run('up s.yml')
    expect([exit === 0, output]).toEqual([false, expect.stringContaining(words)])
    expect(output).toMatch(new RegExp(`\\d+ \\| +"${key}":`))
  }
  expect(writes(ec2.calls)).toEqual(before)
})

test("a living network's cidr cannot change", async () => {
  const { ec2, ok, run, write } = await project({ 's.yml': stackFile({ web: {} }, { network: {} }) })
  await ok('up s.yml')
  const before = writes(ec2.calls)
  write('s.yml', stackFile({ web: {} }, { network: { cidr: '10.9.0.0/16' } }))
  expect((await run('up s.yml --replace --yes')).output).toContain('Put it back: it is 10.0.0.0/16')
  expect(writes(ec2.calls)).toEqual(before)
})
