import { expect, test } from 'vitest'
import { eventsIn, launch, play, project, stackFile } from '../support/stack.ts'

const pruned = (plan) => eventsIn(plan, 'plan')[0].rows.flatMap(({ action, kind }) => (action === 'prune' ? kind : []))

test('a rescue that was not needed shields nothing', async () => {
  const node = (instance_type: string, availability_zone: string) =>
    launch('node', { exact_count: 2, instance_type, availability_zone })
  const { ec2, ok, live } = await project(
    {
      'site.yml': play({
        block: [node('t3.large', 'us-east-1a')],
        rescue: [{ block: [node('m5.large', 'us-east-1b')] }],
      }),
    },
    { faults: { capacity: ['t3.large'] } },
  )
  await ok('up site.yml')
  ec2.setFaults({})
  await ok('up site.yml --prune --yes')
  expect((await live()).map(({ InstanceType }) => InstanceType)).toEqual(['t3.large', 't3.large'])
})

test("plan and up agree: an own instance's address goes, and a volume that is attached stays", async () => {
  const one = launch('one', { state: 'running' }, { register: 'one' })
  const id = '{{ one.instance_ids[0] }}'
  const { ec2, ok, write } = await project({
    'site.yml': play(one, { ec2_eip: { device_id: id } }, { ec2_vol: { instance: id, volume_size: 1 } }),
  })
  await ok('up site.yml')
  write('site.yml', play(one))
  expect(pruned(await ok('plan site.yml --prune --json'))).toEqual(['address'])
  expect((await ok('up site.yml --prune --yes')).stdout).toMatch(/volume .*stays even with --prune\n +it is used by i-/)
  expect(ec2.leftovers().map((each) => each.split('-')[0])).toEqual(['i', 'vol'])
})

test('plan knows that a group is free once its instances have left it', async () => {
  const { ec2, ok, write } = await project({ 's.yml': stackFile({ web: { ports: [80] } }) })
  await ok('up s.yml')
  write('s.yml', stackFile({ web: {} }))
  expect(pruned(await ok('plan s.yml --prune --json'))).toEqual(['security group'])
  await ok('up s.yml --prune --yes')
  expect(ec2.leftovers().filter((id) => id.startsWith('sg-'))).toHaveLength(1)
})
