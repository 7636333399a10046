import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ec2Client, IMAGE, tagsOf } from '../support/ec2.ts'
import { check, launch, play, project, publicKey, refused, writes } from '../support/stack.ts'

const fromDictionary = (machines: object) => ({
  ec2: {
    image: IMAGE,
    instance_type: 't3.micro',
    count: '{{ item.value }}',
    instance_tags: { Name: 'node' },
    wait: true,
  },
  with_dict: machines,
  register: 'launched',
})

test('a second up launches nothing, starts what was stopped, and registers every instance again', async () => {
  const { ec2, ok, live } = await project({
    'site.yml': play(
      fromDictionary({ web: 2, db: 1 }),
      check(
        "launched.results | map(attribute='instances') | map('length') | list == [2, 1]",
        "launched.results | map(attribute='tagged_instances') | flatten | map(attribute='public_ip') | select | unique | length == 3",
      ),
    ),
  })
  const first = await ok('up site.yml')
  const before = await live()
  expect(before.map((each) => tagsOf(each)['muster:slot']).sort()).toEqual(['node/db#1', 'node/web#1', 'node/web#2'])
  for (const { InstanceId } of before) expect(first.stdout).toMatch(new RegExp(`node +${InstanceId} +running`))
  expect(first.stdout).toContain('muster down site.yml')
  expect(first.stderr).not.toMatch(/NodeDeprecation|Node\.js/)
  expect(ec2.calls.CreateTags).toBeUndefined()

  await ec2.client.stopInstances({ InstanceIds: [before[0].InstanceId] })
  await ok('up site.yml')
  expect(writes(ec2.calls)).toEqual({ RunInstances: 3, StopInstances: 1, StartInstances: 1 })
})

test('a host that no play reached is remembered with the login that a play would use', async () => {
  const both = { ansible_user: 'weaker', ansible_ssh_user: 'stronger', ansible_port: 1, ansible_ssh_port: '2222' }
  const host = { name: 'web', ansible_host: '{{ made.instances[0].public_ip_address }}', ...both }
  const { ok } = await project({
    'site.yml': play(launch('web', { state: 'running' }, { register: 'made' }), { add_host: host }),
  })
  await ok('up site.yml')
  expect((await ok('inventory site.yml --format ssh-config')).stdout).toMatch(/^(?=.*user stronger)(?=.*port 2222)/s)
})

test('ties take ordinals in item order, until keeps its slot, and a later task can mean an earlier instance', async () => {
  const { ok, live } = await project({
    'site.yml': play(
      launch('twin', { tags: { item: '{{ item }}' } }, { loop: ['a', 'b', 'c'] }),
      launch('retried', { count: 1 }, { register: 'made', until: 'not made.changed', retries: 2, delay: 0 }),
      launch('retried', { state: 'stopped' }),
    ),
  })
  await ok('up site.yml')
  const seen = (await live()).map((each) => [tagsOf(each)['muster:slot'], tagsOf(each).item ?? each.State.Name])
  expect(Object.fromEntries(seen)).toEqual({ 'twin#1': 'a', 'twin#2': 'b', 'twin#3': 'c', 'retried#1': 'stopped' })
})

test('exact_count counts only the stack, and takes away its highest ordinals', async () => {
  const counted = {
    ec2: {
      image: IMAGE,
      type: 't3.micro',
      exact_count: '{{ n }}',
      count_tag: { Name: 'web' },
      instance_tags: { Name: 'web' },
    },
  }
  const { ok, live, bystander } = await project({ 'site.yml': play(counted) })
  const stranger = await bystander({ Name: 'web' })
  await ok('up site.yml --stack shop -e n=3')
  expect(await live()).toHaveLength(4)
  await ok('up site.yml --stack shop -e n=1')
  const left = (await live()).map((each) => tagsOf(each)['muster:slot']?.slice(-2) ?? each.InstanceId)
  expect(left.sort()).toEqual(['#1', stranger])
})

test('a playbook can neither purge nor set the ownership tags', async () => {
  const { ec2, ok, run, write, named } = await project({ 'site.yml': play(launch('web', { tags: { old: 'x' } })) })
  await ok('up site.yml --stack shop')
  write(
    'site.yml',
    play(launch('web', { tags: { new: 'y' } }), launch('other', { tags: '{{ {"muster:stack": "theirs"} }}' })),
  )
  const second = await run('up site.yml --stack shop')
  expect(second.output).toContain(`the tag "muster:stack" is muster's own`)
  const tags = tagsOf(await named('web'))
  expect(tags).toMatchObject({ new: 'y', 'muster:stack': 'shop', 'muster:slot': 'web#1' })
  expect(tags.old).toBeUndefined()
  expect(ec2.totals.launched).toBe(1)
})

test('one file with two different -e values never becomes one stack, but a rotated secret is no difference', async () => {
  const { ec2, ok, run, names } = await project({ 'site.yml': play(launch('{{ env }}')) })
  await ok('up site.yml -e env=prod -e db_password=first-one')
  const other = await run('up site.yml -e env=test -e db_password=first-one --prune --yes')
  expect(other.exit).toBe(1)
  expect(other.output).toMatch(/other -e values[\s\S]*--stack NAME/)
  expect(writes(ec2.calls)).toEqual({ RunInstances: 1 })
  await ok('up site.yml -e db_password=second-one -e env=prod')
  expect(await names()).toEqual(['prod'])
})

test('nor does it when the value also chooses the region', async () => {
  const { ec2, ok, run } = await project({ 'site.yml': play(launch('web', { region: '{{ where }}' })) })
  await ok('up site.yml -e where=us-east-1')
  expect(await run('up site.yml -e where=eu-west-1 --prune --yes')).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining('--stack'),
  })
  expect(writes(ec2.calls)).toEqual({ RunInstances: 1 })
})

test("two projects' ansible/site.yml neither share a stack nor take each other down", async () => {
  const { ok, run, names } = await project({
    'a/ansible/site.yml': play(launch('a')),
    'b/ansible/site.yml': play(launch('b')),
  })
  await ok('up a/ansible/site.yml')
  for (const result of await Promise.all([run('up b/ansible/site.yml'), run('down b/ansible/site.yml --yes')])) {
    expect(result).toMatchObject({ exit: 1, output: expect.stringContaining('from another repository or path') })
  }
  expect(await names()).toEqual(['a'])
})

test("another stack's resources, and those from before, are used but not changed", async () => {
  const group = (name: string, port: number) => ({
    ec2_group: { name, description: 'd', tags: { by: port }, rules: [{ ports: [port], cidr_ip: '10.0.0.0/8' }] },
  })
  const { ec2, ok, names, bystander } = await project({
    'theirs.yml': play(group('theirs', 1), launch('theirs')),
    'ours.yml': play(
      group('old', 2),
      ...refused(group('theirs', 2), 'belongs to the stack'),
      ...refused({ ec2_instance: { name: 'theirs', state: 'stopped' } }, 'belongs to the stack'),
      ...refused({ ec2_instance: { name: 'stranger', state: 'absent' } }, 'did not create'),
      ...refused({ ec2_key: { name: 'old', key_material: publicKey() } }, 'did not create'),
      launch('theirs', { security_groups: ['old', 'theirs'], key_name: 'old' }),
    ),
  })
  const { GroupId } = await ec2.client.createSecurityGroup({ GroupName: 'old', Description: 'd' })
  await ec2.client.authorizeSecurityGroupIngress({
    GroupId,
    IpPermissions: [{ IpProtocol: 'tcp', FromPort: 9, ToPort: 9, IpRanges: [{ CidrIp: '10.0.0.0/8' }] }],
  })
  await ec2.client.importKeyPair({ KeyName: 'old', PublicKeyMaterial: Buffer.from(publicKey()) })
  await bystander({ Name: 'stranger' })
  await ok('up theirs.yml')
  await ok('up ours.yml')
  const [old] = (await ec2.client.describeSecurityGroups({ GroupIds: [GroupId] })).SecurityGroups
  expect(old.IpPermissions.map(({ FromPort }) => FromPort).sort()).toEqual([2, 9])
  expect(tagsOf(old)).toEqual({})
  expect(await names()).toEqual(['stranger', 'theirs', 'theirs'])
})

test('a generated key is private, is on disk before it is imported, and its loss stops up before any change', async () => {
  const { ec2, ok, run, write, stateHome, stateFiles } = await project({
    'site.yml': play({ ec2_key: { name: 'made' }, register: 'made' }, { debug: { var: 'made' } }),
  })
  const keyFile = () => stateFiles().find(({ name }) => name === 'made.pem')
  let savedFirst = false
  ec2.onCall(({ action, moment }) => {
    if (action === 'ImportKeyPair' && moment === 'before') savedFirst = keyFile() !== undefined
  })
  const { output } = await ok('up site.yml')
  const path = join(keyFile().parentPath, 'made.pem')
  expect({ savedFirst, key: statSync(path).mode & 0o777, folder: statSync(stateHome).mode & 0o777 }).toEqual({
    savedFirst: true,
    key: 0o600,
    folder: 0o700,
  })
  expect(output).not.toContain('PRIVATE KEY')

  rmSync(stateHome, { recursive: true })
  write('site.yml', play(launch('first'), { ec2_key: { name: 'made' } }))
  const again = await run('up site.yml')
  expect(again).toMatchObject({ exit: 1, output: expect.stringContaining(path) })
  expect(ec2.totals.launched).toBe(0)
})

test('--down-on-failure removes what the failed run created, and nothing older', async () => {
  const { ec2, ok, run, write } = await project({ 'site.yml': play(launch('old')) })
  await ok('up site.yml')
  const before = ec2.leftovers()
  write(
    'site.yml',
    play(launch('old'), { ec2_group: { name: 'new', description: 'd' } }, launch('new', { security_group: 'new' }), {
      fail: {},
    }),
  )
  expect((await run('up site.yml --down-on-failure')).exit).toBe(2)
  expect(ec2.totals.launched).toBe(2)
  expect(ec2.leftovers()).toEqual(before)
})

test('an interrupt in the middle of a launch names what is running and how to remove it', async () => {
  const { ec2, start } = await project({ 'site.yml': play(launch('web')) }, { bootSeconds: 600, faults: { lag: 0.2 } })
  const { child, finished } = start('up site.yml')
  ec2.onCall(({ action, moment }) => action === 'RunInstances' && moment === 'before' && child.kill('SIGINT'))
  const { exit, stdout } = await finished
  expect(exit).toBe(130)
  expect(stdout).toMatch(new RegExp(`was interrupted[\\s\\S]*${ec2.live()[0].id}[\\s\\S]*muster down site.yml`))
})

test('a task reaches the region and the account that its own arguments name', async () => {
  const { ec2, ok } = await project({
    'site.yml': play(
      launch('far', { region: 'eu-west-1', aws_access_key: 'other', aws_secret_key: 'very-secret-key' }),
    ),
  })
  const { output } = await ok('up site.yml -vvv')
  const theirs = await ec2Client(ec2.endpoint, { region: 'eu-west-1', accessKeyId: 'other' }).describeInstances({})
  expect(theirs.Reservations).toHaveLength(1)
  expect(output).not.toContain('very-secret-key')
})

test.each([
  [
    'no credentials',
    'site.yml',
    { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined },
    /no AWS credentials were found[\s\S]*?--sandbox/,
  ],
  ['no region', 'site.yml', { AWS_REGION: undefined }, /no AWS region is set[\s\S]*?AWS_REGION/],
  [
    'an unreachable endpoint',
    'site.yml',
    { AWS_ENDPOINT_URL: 'http://127.0.0.1:1' },
    /cannot reach EC2 at http:\/\/127.0.0.1:1: the connection was refused/,
  ],
  ['a missing file', 'absent.yml', {}, /absent.yml does not exist/],
  ['broken YAML', 'broken.yml', {}, /broken.yml:\d+:\d+ +invalid YAML/],
])('%s gives one clear message and creates nothing', async (_, file, env, message) => {
  const { ec2, run } = await project({
    'site.yml': play(launch('web', {}, { loop: [1, 2] })),
    'broken.yml': 'instances:\n  web: {count: 2\n',
  })
  const { exit, output } = await run(['up', file], { env })
  expect(exit).toBe(1)
  expect(output.match(new RegExp(message, 'g'))).toHaveLength(1)
  expect(output).not.toMatch(/^\s+at .*:\d+/m)
  expect(ec2.totals.calls).toBe(0)
})
