import { rmSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { tagsOf } from '../support/ec2.ts'
import { eventsIn, launch, play, project, stackFile } from '../support/stack.ts'

describe('nothing is terminated for a launch that cannot work', () => {
  test.each([
    ['a misspelt type', { instance_type: 't3.smal' }, {}, 'has no instance type t3.smal'],
    [
      'a type that the zone lacks',
      { instance_type: 'm5.large', availability_zone: 'us-east-1a' },
      { unoffered: ['m5.large'] },
      'not offered in us-east-1a',
    ],
    [
      'a misspelt type, under the older policy',
      { instance_type: 't3.smal' },
      { denied: ['DescribeInstanceTypeOfferings'] },
      "Invalid value 't3.smal'",
    ],
    ['an image that is not there', { image_id: 'ami-!' }, {}, 'there is no image'],
    ['a key that is not there', { key_name: 'lost' }, {}, 'there is no key pair "lost"'],
    [
      'a group that is not there',
      { instance_type: 't3.small', security_group: 'sg-0123456789abcdef0' },
      {},
      'there is no security group',
    ],
    ['a disk that is too small', { volumes: [{ device_name: 'root', ebs: { volume_size: 1 } }] }, {}, 'needs 8 GiB'],
    ['a tag that is too long', { instance_type: 't3.small', tags: { note: 'x'.repeat(300) } }, {}, 'longer than 256'],
    ['what only EC2 knows', { spot: true, termination_protection: true }, {}, 'cannot have termination protection'],
    ['no permission to launch', { instance_type: 't3.small' }, { denied: ['RunInstances'] }, 'ec2:RunInstances'],
  ])('%s', async (_, change, faults, message) => {
    const { ec2, ok, run, write, ids } = await project({ 'site.yml': play(launch('web', { count: 2 })) })
    await ok('up site.yml')
    const before = await ids()
    ec2.setFaults(faults)
    write('site.yml', play(launch('web', { count: 2, ...change })))
    expect(await run('up site.yml --replace --yes')).toMatchObject({
      exit: 2,
      output: expect.stringContaining(message),
    })
    expect(await ids()).toEqual(before)
  })

  test("one group's mistake keeps the others too, and is shown at its line", async () => {
    const { ok, run, write, ids } = await project({ 's.yml': stackFile({ web: {}, db: {} }) })
    await ok('up s.yml')
    const before = await ids()
    for (const broken of ['db', 'added']) {
      const head = 'stack: s\nssh_from: 10.0.0.0/8\nwait: false\ninstances:\n  web: {type: t3.small}\n'
      write('s.yml', `${head}  ${broken}:\n    count: 1\n    type: t3.smal\n`)
      const { exit, output } = await run('up s.yml --replace --yes')
      expect([exit, await ids()]).toEqual([2, before])
      expect(output).toMatch(/^s.yml:8:11 +cannot launch .*\n +8 \| +type: t3.smal$/m)
      expect(output).not.toContain('expanded')
    }
  })

  test('a protected instance keeps the others too', async () => {
    const { ec2, ok, run, ids } = await project({ 's.yml': stackFile({ web: { count: 2, type: '{{ size }}' } }) })
    await ok('up s.yml -e size=t3.micro')
    const before = await ids()
    await ec2.client.modifyInstanceAttribute({ InstanceId: before[0], DisableApiTermination: { Value: true } })
    expect((await run('up s.yml -e size=t3.small --replace --yes')).output).toContain('termination protection')
    expect(await ids()).toEqual(before)
  })

  test('plan warns of a new group once, at its line', async () => {
    const { ok } = await project({
      's.yml': 'stack: s\nssh_from: 10.0.0.1\ninstances:\n  db: {}\n  web: {count: 20, type: t3.smal}\n',
    })
    expect((await ok('plan s.yml')).stderr.match(/^.*will be refused/gm)).toEqual([
      expect.stringMatching(/^s.yml:5:26 /),
    ])
  })

  test('plan says so too, with look-ups alone', async () => {
    const { ec2, ok, run } = await project({ 'site.yml': play(launch('web', { instance_type: '{{ size }}' })) })
    expect((await ok('plan site.yml --stack s -e size=t3.smal')).stderr).toContain('no instance type t3.smal')
    await ok('up site.yml --stack s -e size=t3.micro')
    expect((await run('plan site.yml --stack s -e size=t3.smal --replace')).exit).toBe(2)
    expect(ec2.calls.RunInstances).toBe(1)
  })
})

describe('--limit', () => {
  const typed = async ({ live }) =>
    (await live()).flatMap((each) => (each.InstanceType === 't3.small' ? tagsOf(each).Name : [])).sort()

  test.each([
    ['web-1', ['s-web-1']],
    ['web', ['s-web-1', 's-web-2']],
    ['!web', ['s-db-1']],
    ['web[1]', ['s-web-2']],
    ['*-1:&front', ['s-web-1']],
    ['wbe', []],
  ])('%s bounds what a stack file replaces, and plan foretells it', async (limit, replaced) => {
    const stack = await project({
      's.yml': stackFile({ web: { count: 2 }, db: {} }, { defaults: { type: '{{ size }}' } }),
      'hosts.ini': '[web]\n[front:children]\nweb\n',
    })
    await stack.ok('up s.yml -e size=t3.micro')
    const flags = `s.yml -i hosts.ini -e size=t3.small --replace --limit ${limit}`
    const [{ rows }] = eventsIn(await stack.ok(`plan ${flags} --json`), 'plan')
    expect(rows.filter(({ action }) => action === 'replace').map(({ name }) => name)).toEqual(replaced)
    expect((await stack.ok(`up ${flags} --yes`)).stdout).toContain('Not replaced, being outside --limit')
    expect(await typed(stack)).toEqual(replaced)
  })

  test.each(['--replace --limit', '--recreate'])(
    '%s !NAME spares both a host and a group of that name',
    async (flag) => {
      const groups = { web: { count: 2 }, 'web-1': {} }
      const stack = await project({ 's.yml': stackFile(groups, { defaults: { type: '{{ size }}' } }) })
      await stack.ok('up s.yml -e size=t3.micro')
      await stack.ok(`up s.yml -e size=t3.small --yes ${flag} !web-1`)
      expect(await typed(stack)).toEqual(['s-web-2'])
    },
  )

  const host = {
    name: '{{ item.name }}-host',
    groups: 'nodes',
    ansible_host: '{{ item.address }}',
    ansible_user: 'admin',
  }
  const nodes = (more: object = {}, variables: object = {}) =>
    play(
      launch(
        '{{ item }}',
        { instance_type: '{{ size }}', state: 'running', ...more },
        { loop: ['a', 'b'], register: 'made' },
      ),
      {
        add_host: { ...host, ...variables },
        loop: '{{ made | instances }}',
      },
    )

  test("a playbook's hosts are known from their tags on any machine, and one that is unknown is left alone", async () => {
    const args = { ansible_ssh_common_args: '-J me@gate:2222 -o "ProxyCommand=run this"' }
    const stack = await project({ 'site.yml': nodes({}, args) })
    await stack.ok('up site.yml --stack s -e size=t3.micro')
    const b = await stack.named('b')
    expect(tagsOf(b)).toMatchObject({
      'muster:host': 'name=b-host user=admin jump=me@gate:2222',
      'muster:groups': 'nodes',
    })
    // As the first release left it.
    await stack.ec2.client.deleteTags({
      Resources: [b.InstanceId],
      Tags: [{ Key: 'muster:host' }, { Key: 'muster:groups' }],
    })
    rmSync(stack.stateHome, { recursive: true })
    const replace = 'up site.yml --stack s -e size=t3.small --replace --yes --limit nodes'
    expect((await stack.ok(replace)).stdout).toContain('Not replaced, since --limit cannot tell their hosts: b.')
    expect(await typed(stack)).toEqual(['a'])
    await stack.ok(replace)
    expect(await typed(stack)).toEqual(['a', 'b'])
  })

  test('a limit that cannot be trusted replaces nothing', async () => {
    const stack = await project({ 'site.yml': nodes() })
    await stack.ok('up site.yml --stack s -e size=t3.micro')
    for (const limit of ['!a-hots', 'nodes[0]']) {
      const result = await stack.run(`up site.yml --stack s -e size=t3.small --replace --yes --limit ${limit}`)
      expect(result).toMatchObject({ exit: 1, stderr: expect.stringContaining('--limit') })
    }
    expect(await typed(stack)).toEqual([])
  })

  test.each([
    [{ state: 'stopped' }, ({ State }) => State.Name === 'running'],
    [{ state: 'absent' }, () => true],
    [{ instance_type: 't3.small' }, ({ InstanceType }) => InstanceType === 't3.micro'],
  ])('it bounds a task with %o', async (change, isUntouched) => {
    const { ok, write, live } = await project({ 'site.yml': nodes() })
    await ok('up site.yml --stack s -e size=t3.micro')
    write('site.yml', play({ ec2_instance: { name: '{{ item }}', ...change }, loop: ['a', 'b'] }))
    await ok('up site.yml --stack s --limit a-host')
    expect((await live()).filter(isUntouched).map((each) => tagsOf(each).Name)).toEqual(['b'])
  })

  test('a new host outside it is not said to be up', async () => {
    const { ok } = await project({ 's.yml': stackFile({ web: { count: 2 } }) })
    const { stdout } = await ok('up s.yml --limit web-1')
    expect(stdout).toContain('but did not configure web-2')
    expect(stdout).not.toContain('is up')
  })
})

test("a stack file's hosts are recorded by the launch, and what has no room only warns", async () => {
  const tags = Object.fromEntries(Array.from({ length: 45 }, (_, n) => [`t${n}`, 'x']))
  const { ec2, ok, write, named } = await project({ 's.yml': stackFile({ web: {} }) })
  await ok('up s.yml')
  expect(tagsOf(await named('s-web-1'))).toMatchObject({
    'muster:host': 'name=web-1 user=ubuntu',
    'muster:groups': 'web',
  })
  expect(ec2.calls.CreateTags).toBeUndefined()
  write('s.yml', stackFile({ web: {}, full: { tags: { ...tags, t0: undefined } } }))
  expect((await ok('up s.yml')).stderr).toContain('the host of s-full-1 is not recorded in full')
})

test("plan hands a replaced instance's address and volume to the new one, as up does", async () => {
  const id = '{{ one.instance_ids[0] }}'
  const { ec2, ok } = await project({
    'site.yml': play(
      launch('one', { instance_type: '{{ size }}' }, { register: 'one' }),
      { ec2_eip: { device_id: id } },
      { ec2_vol: { instance: id, volume_size: 1 } },
    ),
  })
  await ok('up site.yml --stack s -e size=t3.micro')
  const [{ rows }] = eventsIn(await ok('plan site.yml --stack s -e size=t3.small --replace --json'), 'plan')
  expect(rows.map(({ action, kind }) => `${action} ${kind}`)).toEqual([
    'replace instance',
    'change address',
    'change volume',
  ])
  await ok('up site.yml --stack s -e size=t3.small --replace --yes')
  expect([ec2.calls.AllocateAddress, ec2.calls.CreateVolume]).toEqual([1, 1])
})
