import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { check, launch, play, project, writes } from '../support/stack.ts'

const planOf = (stdout: string) => JSON.parse(stdout.trim().split('\n').at(-1))
const summary = ({ rows }) => rows.map(({ action, kind, name }) => `${action} ${kind} ${name}`)

test('plan works on an empty account, changes nothing, and says what it cannot know', async () => {
  const tasks = [
    { ec2_vpc_net: { name: 'net', cidr_block: '10.9.0.0/16' }, register: 'net' },
    { ec2_vpc_subnet: { vpc_id: '{{ net.vpc.id }}', cidr: '10.9.1.0/24' }, register: 'inner' },
    { ec2_key: { name: 'made', file_name: 'made.pem' }, check_mode: false },
    {
      ec2_group: {
        name: 'members',
        description: 'd',
        vpc_id: '{{ net.vpc.id }}',
        rules: [{ proto: 'all', group_name: 'members' }],
      },
    },
    launch(
      'web',
      { vpc_subnet_id: '{{ inner.subnet.id }}', security_group: 'members' },
      { register: 'web', check_mode: false },
    ),
    { ec2_instance_info: { filters: { 'tag:Name': 'w*' } }, register: 'found' },
    check('found.instances[0].instance_id == web.instance_ids[0]', 'web.instances[0].public_ip_address is undefined'),
    { add_host: { name: '{{ web.instances[0].private_ip_address }}', groups: 'web' } },
  ]
  const plays = [...JSON.parse(play(...tasks)), { hosts: 'web', tasks: [{ command: 'uptime' }] }]
  const { ec2, ok, cwd, stateHome } = await project({ 'site.yml': JSON.stringify(plays) })
  const plan = JSON.parse((await ok('plan site.yml --json')).stdout)
  expect(summary(plan)).toEqual([
    'create VPC net',
    'create subnet 10.9.1.0/24',
    'create key pair made',
    'create security group members',
    'create instance web',
  ])
  expect(plan.rows[3]).toMatchObject({ id: null, details: ['allow all from members'] })
  expect(plan.caveats).toEqual([expect.stringContaining("can't be known in advance")])
  expect(writes(ec2.calls)).toEqual({})
  expect([existsSync(stateHome), existsSync(join(cwd, 'made.pem'))]).toEqual([false, false])
})

test('drift and orphans are reported and left, and only --replace and --prune act on them', async () => {
  const { ec2, ok, run, write, live, named, names } = await project({
    'site.yml': play(launch('web'), launch('db'), launch('gone')),
  })
  await ok('up site.yml')
  const db = await named('db')
  write('site.yml', play(launch('web', { tags: { tier: 'front' } }), launch('db', { instance_type: 't3.large' })))
  const { stdout } = await ok('plan site.yml')
  expect(stdout).toMatch(/^! +instance +db +i-\w+ .*--resize\n +type: t3.micro -> t3.large$/m)
  expect(stdout).toMatch(/^~ +instance +web +i-\w+\n +tag tier=front$/m)
  expect(stdout).toMatch(/^\? +instance +gone .*--prune$/m)
  expect(summary(planOf((await ok('plan site.yml --replace --prune --json')).stdout))).toEqual([
    'replace instance db',
    'change instance web',
    'prune instance gone',
  ])

  expect((await ok('up site.yml')).stdout).toMatch(/drift[\s\S]*orphan/)
  expect(await run('up site.yml --replace')).toMatchObject({ exit: 1, stderr: expect.stringContaining('--yes') })
  expect([(await live()).length, ec2.totals.launched]).toEqual([3, 3])

  expect((await ok('up site.yml --replace --prune --yes')).stdout).toMatch(
    new RegExp(`^- +instance +db +${db.InstanceId}`, 'm'),
  )
  expect(await names()).toEqual(['db', 'web'])
  expect((await named('db')).InstanceType).toBe('t3.large')
})

test('--prune removes nothing that a part of the file which did not run could have named', async () => {
  const { ok, run, write, names } = await project({
    'site.yml': play(launch('web'), launch('db')),
    'db.yml': JSON.stringify([launch('db')]),
  })
  await ok('up site.yml')
  const cases = {
    'skipped.yml': [launch('db', {}, { when: false })],
    'included.yml': [{ include_tasks: 'db.yml', when: false }],
    'ended.yml': [{ meta: 'end_play' }, launch('db')],
    'forgiven.yml': [launch('db', { count: '{{ undefined_count }}' }, { ignore_errors: true })],
    'excused.yml': [launch('db', { instance_type: '{{ omit }}' }, { failed_when: false })],
    'rescue.yml': [{ block: [{ debug: {} }], rescue: [launch('db')], when: false }],
    'failed.yml': [{ fail: {} }],
    'tagged.yml': [launch('db', {}, { tags: ['db'] })],
    'unrelated.yml': [{ debug: {}, when: false }, launch('db', { state: 'absent' }, { when: false })],
  }
  const prune = (name: string) => {
    write(name, play(launch('web'), ...cases[name]))
    return run([
      'up',
      name,
      '--stack',
      stack,
      '--prune',
      '--yes',
      ...(name === 'tagged.yml' ? ['--skip-tags', 'db'] : []),
    ])
  }
  const stack = JSON.parse((await ok('status site.yml --json')).stdout).stack
  for (const { stderr } of await Promise.all(Object.keys(cases).slice(0, -1).map(prune))) {
    expect(stderr).toMatch(/not pruned|Nothing was pruned/)
  }
  expect(await names()).toEqual(['db', 'web'])
  await prune('unrelated.yml')
  expect(await names()).toEqual(['web'])
})
