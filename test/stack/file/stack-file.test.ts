import { once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { tagsOf } from '../../support/ec2.ts'
import { project, publicKey, writes } from '../../support/stack.ts'
import { outputOf } from '../../support/tools/cache.ts'
import { debianPrograms } from '../../support/tools.ts'

const SHOP = `
stack: shop
region: eu-west-1
ssh_from: [203.0.113.7, 198.51.100.0/24]
wait: false
defaults: {tags: {team: "no"}, vars: {tier: any, ratio: 1.0}}
instances:
  web: {count: "{{ size | default(2) }}", ports: [80, 53/udp], vars: {tier: front, text: !unsafe "{{ kept }}"}}
  db: {type: t4g.small, image: debian-13, disk: 50, spot: true, user_data: "#cloud-config", instance_profile: reader, tags: {backup: daily}}
  spare: {count: 0}
plays:
  - hosts: spare
    tasks: [{fail: }]
  - hosts: web:db
    gather_facts: false
    tasks:
      - debug: {msg: "{{ [inventory_hostname, ansible_user, tier, ratio, text | default('-')] | join(' ') }}"}
`
const inRegion = (text: string) => text.replace('eu-west-1', 'us-east-1')

async function rulesOf(ec2, GroupName: string) {
  const [group] = (await ec2.client.describeSecurityGroups({ GroupNames: [GroupName] })).SecurityGroups
  return group.IpPermissions.flatMap(({ IpProtocol, FromPort = '', IpRanges = [], UserIdGroupPairs = [] }) =>
    [
      ...IpRanges.map(({ CidrIp }) => CidrIp),
      ...UserIdGroupPairs.map(({ GroupId }) => (GroupId === group.GroupId ? 'itself' : GroupId)),
    ].map((peer) => `${IpProtocol}/${FromPort} ${peer}`),
  ).sort()
}

test('a stack file comes up with its settings and safe defaults, and a newer image is no drift', async () => {
  const { ec2, ok, names, named } = await project({ 'stack.yml': inRegion(SHOP) })
  const { stdout } = await ok('up stack.yml')
  expect(await names()).toEqual(['shop-db-1', 'shop-web-1', 'shop-web-2'])
  for (const line of ['web-2 ubuntu front 1.0 {{ kept }}', 'db-1 admin any 1.0 -']) expect(stdout).toContain(line)

  const db = await named('shop-db-1')
  expect(db).toMatchObject({
    Architecture: 'arm64',
    InstanceLifecycle: 'spot',
    MetadataOptions: { HttpTokens: 'required' },
    IamInstanceProfile: { Arn: expect.stringMatching(/reader$/) },
  })
  expect(tagsOf(db)).toMatchObject({ team: 'no', backup: 'daily' })
  const { Volumes } = await ec2.client.describeVolumes({})
  expect(Volumes.map(({ Encrypted }) => Encrypted)).toEqual([true, true, true])
  expect(Volumes.find(({ Attachments }) => Attachments[0].InstanceId === db.InstanceId).Size).toBe(50)
  expect(await rulesOf(ec2, 'muster/shop')).toEqual(['-1/ itself', 'tcp/22 198.51.100.0/24', 'tcp/22 203.0.113.7/32'])
  expect(await rulesOf(ec2, 'muster/shop/web')).toEqual(['tcp/80 0.0.0.0/0', 'udp/53 0.0.0.0/0'])
  expect(db.SecurityGroups.map(({ GroupName }) => GroupName)).toEqual(['muster/shop'])

  const before = writes(ec2.calls)
  const old = (await named('shop-web-1')).ImageId
  ec2.publishImage('ubuntu-24.04')
  ec2.publishImage('ubuntu-24.04', '111122223333')
  await ok('up stack.yml --replace --yes -e size=3')
  expect(writes(ec2.calls)).toEqual({ ...before, RunInstances: 4 })
  const [newest] = (await ec2.client.describeImages({ ImageIds: [(await named('shop-web-3')).ImageId] })).Images
  expect(newest.OwnerId).toBe('099720109477')
  expect(newest.ImageId).not.toBe(old)
})

test('plan --expand prints a playbook that is the same stack', async () => {
  const { ec2, ok, write } = await project({ 'stack.yml': SHOP.replace('hosts: spare', 'hosts: db[5:]') })
  write('expanded.yml', (await ok('plan stack.yml --expand')).stdout)
  expect(ec2.totals.calls).toBe(0)
  await ok('up expanded.yml --stack shop')
  expect(ec2.live().map(({ region }) => region)).toEqual(['eu-west-1', 'eu-west-1', 'eu-west-1'])
  expect((await ok('plan stack.yml')).stdout).toContain('No changes: 6 unchanged.')
})

test("without ssh_from, each caller's address is added, and not knowing it is an error", async () => {
  let address = '203.0.113.7\n'
  const checkip = createServer((_, response) => response.end(address))
  await once(checkip.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void checkip.close())
  const env = { MUSTER_CHECKIP_URL: `http://127.0.0.1:${checkip.address().port}` }
  const key = publicKey()
  const { ec2, ok, run } = await project(
    { 'stack.yml': '{stack: shop, wait: no, key: id, instances: {web: }}', id: '', 'id.pub': key },
    {},
    env,
  )
  await ok('up stack.yml')
  address = '203.0.113.8'
  await ok('up stack.yml')
  address = '<html>'
  expect(await run('up stack.yml')).toMatchObject({ exit: 1, stderr: expect.stringContaining('ssh_from') })
  expect(await rulesOf(ec2, 'muster/shop')).toEqual(['-1/ itself', 'tcp/22 203.0.113.7/32', 'tcp/22 203.0.113.8/32'])
  const [pair] = (await ec2.client.describeKeyPairs({ IncludePublicKey: true })).KeyPairs
  expect(pair.PublicKey).toContain(key.split(' ')[1])
})

test.each([
  ["in OpenSSH's format", ['-N', '']],
  ['behind a passphrase', ['-N', 'phrase', '-a', '1']],
  ['in PEM', ['-N', '', '-m', 'PEM']],
])('a key %s with no .pub beside it is planned and imported', async (_, flags) => {
  const { ec2, ok, cwd } = await project({
    'stack.yml': '{stack: shop, wait: no, ssh_from: 10.0.0.1, key: id, instances: {web: }}',
  })
  const client = await debianPrograms('openssh-client')
  await outputOf(client.path('ssh-keygen'), ['-q', '-t', 'rsa', '-b', '2048', ...flags, '-f', `${cwd}/id`], client.env)
  const [, blob] = readFileSync(`${cwd}/id.pub`, 'utf8').split(' ')
  rmSync(`${cwd}/id.pub`)
  expect((await ok('plan stack.yml')).stdout).toMatch(/^\+ +key pair/m)
  await ok('up stack.yml')
  const [pair] = (await ec2.client.describeKeyPairs({ IncludePublicKey: true })).KeyPairs
  expect(pair.PublicKey).toContain(blob)
})

test('groups in a subnet of their own get a firewall in its VPC, and go by their private address', async () => {
  const { ec2, ok, write, named } = await project()
  const { VpcId } = (await ec2.client.createVpc({ CidrBlock: '10.9.0.0/16' })).Vpc
  const { SubnetId } = (await ec2.client.createSubnet({ VpcId, CidrBlock: '10.9.1.0/24' })).Subnet
  const plays = [
    {
      hosts: 'db',
      gather_facts: false,
      tasks: [{ assert: { that: "ansible_host is match('10.9.1.') and public_ip is none" } }],
    },
  ]
  write(
    'stack.yml',
    JSON.stringify({
      stack: 'shop',
      ssh_from: '10.0.0.0/8',
      wait: false,
      instances: { db: { subnet: SubnetId }, web: {} },
      plays,
    }),
  )
  await ok('up stack.yml')
  expect((await named('shop-db-1')).VpcId).toBe(VpcId)
  expect((await named('shop-web-1')).VpcId).not.toBe(VpcId)
})

test('a mistake in a play is shown at its place in the stack file, before anything is created', async () => {
  const { ec2, run } = await project({ 'stack.yml': SHOP.replace('- debug:', '- debugg:') })
  expect(await run('up stack.yml')).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/^stack.yml:17:9 .*debugg/m),
  })
  expect(ec2.totals.calls).toBe(0)
})
