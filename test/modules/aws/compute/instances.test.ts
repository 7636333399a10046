import { expect, test } from 'vitest'
import { IMAGE } from '../../../support/ec2.ts'
import { launch, play, project, refused, step, writes } from '../../../support/stack.ts'

const runs = async (...tasks: (object | object[])[]) => {
  const made = await project({ 'site.yml': play(...tasks.flat()) }, { bootSeconds: 0.05 })
  return { ...made, go: () => made.ok('run site.yml') }
}
const old = (args: object) => ({ ec2: { image: IMAGE, instance_type: 't3.micro', wait: true, ...args } })

test('ec2_instance launches by name, goes through every state, and adds no tags of its own under run', async () => {
  const state = (name: string) => ({ ec2_instance: { name: 'web', state: name } })
  const { ec2, go } = await runs(
    step(
      launch('web', { tags: { n: 1 } }),
      'r.changed',
      "r.instances[0].tags == {'Name': 'web', 'n': '1'}",
      'r.instances[0].public_ip_address',
    ),
    step(launch('web'), 'not r.changed', 'r.changes == []'),
    step(state('stopped'), 'r.stop_success == r.instance_ids', "r.instances[0].state.name == 'stopped'"),
    step(launch('web'), 'not r.changed', "r.instances[0].state.name == 'stopped'"),
    step(state('started'), 'r.start_success == r.instance_ids', 'r.instances[0].public_ip_address'),
    step(state('restarted'), 'r.reboot_success == r.instance_ids', "r.instances[0].state.name == 'running'"),
    step(
      { ec2_instance_facts: { filters: { 'tag:Name': 'web' }, attributes: ['instanceType'] } },
      "r.instances[0].tags == {'Name': 'web', 'n': '1'}",
      "r.instances[0].attributes == {'instance_type': {'value': 't3.micro'}}",
    ),
    step({ ec2_instance: { name: 'web', state: 'absent' }, check_mode: true }, 'r.changed'),
    step(state('absent'), 'r.terminate_success | length == 1', "r.instances[0].state.name == 'terminated'"),
    step(state('absent'), 'not r.changed'),
  )
  await go()
  expect(ec2.calls).toMatchObject({ RunInstances: 1, StopInstances: 2, StartInstances: 2, TerminateInstances: 1 })
})

test('ec2_instance changes in place what can be changed, once', async () => {
  const settings = {
    instance_type: 't3.small',
    security_group: 'other',
    termination_protection: true,
    source_dest_check: false,
    detailed_monitoring: true,
    iam_instance_profile: 'reader',
    instance_initiated_shutdown_behavior: 'terminate',
    metadata_options: { http_tokens: 'required' },
  }
  const { go, named } = await runs(
    { ec2_group: { name: 'other', description: 'd' } },
    launch('web'),
    step(launch('web', settings), 'r.changes | length == 8', "r.instances[0].instance_type == 't3.small'"),
    step(launch('web', settings), 'not r.changed'),
  )
  await go()
  expect(await named('web')).toMatchObject({
    State: { Name: 'running' },
    SourceDestCheck: false,
    SecurityGroups: [{ GroupName: 'other' }],
    MetadataOptions: { HttpTokens: 'required' },
  })
})

test('count always launches, and exact_count counts stopped instances and can be 0', async () => {
  const { ec2, go, names } = await runs(
    launch('more', { count: 2 }, { loop: [1, 2] }),
    step(launch('web', { exact_count: 2 }), 'r.instance_ids | length == 2'),
    { ec2_instance: { instance_ids: '{{ r.instance_ids[:1] }}', state: 'stopped' } },
    step(launch('web', { exact_count: 3 }), 'r.changed_ids | length == 1', 'r.instances | length == 3'),
    step(launch('web', { exact_count: 1 }), 'r.terminated_ids | length == 2'),
    step(launch('none', { exact_count: 0 }), 'not r.changed'),
  )
  await go()
  expect(await names()).toEqual(['more', 'more', 'more', 'more', 'web'])
  expect(ec2.totals.launched).toBe(7)
})

test('the old ec2 module keeps its own results, in every state', async () => {
  const counted = (exact_count: number, count_tag: unknown) =>
    old({ exact_count, count_tag, instance_tags: { Name: 'web', role: 'front' } })
  const { go, names } = await runs(
    step(
      old({ count: 2, group: 'default', id: 'once' }),
      'r.instance_ids == r.instance_ids | sort',
      'r.tagged_instances == []',
      "r.instances[0].groups.values() | list == ['default']",
      "r.instances[0].placement == 'us-east-1a'",
      'r.instances[0].public_ip and r.instances[0].key_name is none',
    ),
    step(old({ count: 2, group: 'default', id: 'once' }), 'not r.changed'),
    step({ ec2: { instance_ids: '{{ r.instance_ids }}', state: 'absent' } }, 'r.changed'),
    step(counted(2, { role: 'front' }), 'r.instances | length == 2'),
    step(counted(2, 'role'), 'r.instance_ids is none', 'r.instances == []', 'r.tagged_instances | length == 2'),
    step(
      { ec2: { instance_tags: { role: 'front' }, state: 'stopped', wait: true } },
      "r.instances | map(attribute='state') | list == ['stopped'] * 2",
    ),
    step(
      { ec2: { instance_tags: { role: 'front' }, state: 'restarted', wait: true } },
      "r.instances[1].state == 'running'",
    ),
    step(counted(1, "{'Name': 'web'}"), "r.instances[0].state == 'terminated'", 'r.tagged_instances | length == 1'),
    step(
      { ec2_remote_facts: { filters: { 'instance-state-name': 'running' } } },
      "r.instances[0].placement.zone == 'us-east-1a'",
      "r.instances[0].groups[0].name == 'default'",
      'r.instances[0].public_ip_address',
    ),
  )
  await go()
  expect(await names()).toEqual(['web'])
})

test.each([
  ['counts', { exact_count: 1, count_tag: 'Name' }],
  ['finds by its id', { id: 'once' }],
])('under run, the old ec2 module changes nothing about an instance that it %s', async (_, finding) => {
  const settings = { instance_type: 't3.large', instance_tags: { Name: 'db' }, monitoring: true }
  const { ec2, go, bystander } = await runs(step(old({ ...finding, ...settings }), 'not r.changed'))
  await bystander({ Name: 'web' }, { ClientToken: 'once' })
  await go()
  expect(writes(ec2.calls)).toEqual({ RunInstances: 1 })
})

test('a task that could destroy more than it means is refused', async () => {
  const { ec2, go, bystander } = await runs(
    refused({ ec2_instance: { state: 'absent', tags: { Env: 'test' } } }, 'does not say which'),
    refused({ ec2_instance: { state: 'absent', name: "{{ '' }}", instance_ids: [] } }, 'does not say which'),
    refused(
      { ec2_instance: { state: 'stopped', filters: { 'tag:Name': '*', 'instance-state-name': 'running' } } },
      'does not say which',
    ),
    refused({ ec2_instance: { state: 'absent', name: 'web', tags: { Env: 'test' } } }, 'lacks the tag Env=test'),
    step({ ec2_instance: { state: 'absent', name: 'w*' } }, 'not r.changed'),
    refused(launch('renamed', { filters: { 'instance-state-name': 'running' } }), 'does not say which'),
    refused({ ec2: { state: 'absent', instance_ids: [] } }, 'does not say which'),
    refused(old({ exact_count: 0, count_tag: {} }), 'does not say which'),
    step(old({ exact_count: 0, count_tag: 'Name', instance_tags: { Name: 'db' } }), 'not r.changed'),
    refused(old({ spot_launch_group: '{{ 1 }}' }), 'does not support the parameter spot_launch_group'),
    refused(launch('big', { user_data: "{{ 'x' * 20000 }}" }), 'EC2 takes 16384'),
  )
  await bystander({ Name: 'web', Env: 'prod' }, { Placement: { AvailabilityZone: 'us-east-1a' } })
  await go()
  expect(ec2.instances().map(({ state }) => state)).toEqual(['running'])
})

test('a launch that nothing identifies does not take over whatever is in its subnet', async () => {
  const { ec2, go, bystander } = await runs({ ec2_instance: { image_id: 'ubuntu-24.04', instance_type: 't3.small' } })
  await bystander({ Name: 'web' }, { Placement: { AvailabilityZone: 'us-east-1a' } })
  await go()
  expect(writes(ec2.calls)).toEqual({ RunInstances: 2 })
})
