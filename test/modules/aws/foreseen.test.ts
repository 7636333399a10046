import { expect, test } from 'vitest'
import { check, eventsIn, launch, play, project, refused, step, writes } from '../../support/stack.ts'

const CREATORS = [
  launch('box', { wait: false }),
  launch('counted', { exact_count: 1 }),
  { ec2_vpc_net: { name: 'net', cidr_block: '10.9.0.0/16' } },
  { ec2_vol: { name: 'disk', zone: 'us-east-1a', volume_size: 1 } },
  { ec2_key: { name: 'key', key_type: 'ed25519' } },
  { ec2_security_group: { name: 'gate', description: 'd' } },
]
const dry = (task: object) => ({ ...task, check_mode: true })

test.each(['run', 'up'])('under %s, what a dry run foresaw is not there for a later task', async (command) => {
  const tasks = CREATORS.flatMap((task) => [
    ...step(dry(task), 'r is changed'),
    ...step(dry(task), 'r is changed'),
    ...step(task, 'r is changed', "'planned' not in r | to_json"),
  ])
  const { ec2, ok } = await project({ 'site.yml': play(...tasks) })
  await ok([command, 'site.yml'])
  expect(ec2.leftovers().map((id) => id.split('-')[0])).toEqual(['i', 'i', 'key', 'sg', 'vpc', 'vol'])
})

test('a real task does nothing with a foreseen id', async () => {
  const id = '{{ box.instance_ids[0] }}'
  const { ec2, ok } = await project({
    'site.yml': play(
      dry(launch('box', {}, { register: 'box' })),
      ...step({ ec2_instance_info: { filters: { 'tag:Name': 'box' } } }, 'r.instances == []'),
      ...refused({ ec2_eip: { device_id: id } }, 'there is no instance'),
      ...refused({ ec2_vol: { instance: id, volume_size: 1 } }, 'there is no instance'),
      ...step(dry({ ec2_vol: { instance: id, volume_size: 1 } }), 'r is changed'),
    ),
  })
  await ok('run site.yml')
  expect(writes(ec2.calls)).toEqual({})
})

test('a dry run is no part of the plan, replaces nothing, and keeps what it names from being pruned', async () => {
  const { ok, write, ids } = await project({ 'site.yml': play(launch('old')) })
  await ok('up site.yml')
  const before = await ids()
  write('site.yml', play(dry(launch('old', { instance_type: 't3.small' })), dry(launch('new')), check('true')))
  const [{ rows }] = eventsIn(await ok('plan site.yml --replace --prune --json'), 'plan')
  expect(rows.map(({ action, name }) => `${action} ${name}`)).toEqual(['keep old'])
  await ok('up site.yml --replace --prune --yes')
  expect(await ids()).toEqual(before)
})

test("a task that finds its device taken leaves that volume's tags alone", async () => {
  const attach = (more: object) => ({
    ec2_vol: { instance: '{{ box.instance_ids[0] }}', device_name: '/dev/sdp', volume_size: 2, ...more },
  })
  const { ok } = await project({
    'site.yml': play(
      launch('box', { state: 'running' }, { register: 'box' }),
      attach({ name: 'ledger', tags: { Backup: 'nightly' } }),
      ...step(
        attach({ tags: { Use: 'scratch' }, volume_size: 9, modify_volume: true }),
        'r is not changed',
        'r.volume.size == 2',
        "r.volume.tags == {'Name': 'ledger', 'Backup': 'nightly'}",
      ),
    ),
  })
  await ok('run site.yml')
})
