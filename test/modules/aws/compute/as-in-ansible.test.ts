// Small things that playbooks lean on.
import { expect, test } from 'vitest'
import { IMAGE } from '../../../support/ec2.ts'
import { check, eventsIn, launch, play, project, step } from '../../../support/stack.ts'

async function outputOf(command: string, tasks: object[], files = {}) {
  const { ok } = await project({ 'site.yml': play(...tasks), ...files })
  return (await ok(`${command} site.yml`)).output
}

const group = (...rules: object[]) => ({ ec2_group: { name: 'g', description: 'd', rules } })
const disk = (more = {}) => ({ ec2_vol: { instance: '{{ box.instance_ids[0] }}', volume_size: 2, ...more } })
const BOX = { ...launch('box'), register: 'box' }
const HTTPS = { ports: [443], cidr_ip: '10.0.0.0/8' }

test.each([
  [
    'exact_count names those that it ended, and those that it restarted',
    [
      launch('herd', { exact_count: 3 }),
      ...step(launch('herd', { exact_count: 2 }), 'r.instance_ids | length == 3', 'r.instances | length == 2'),
      ...step(launch('herd', { exact_count: 2, state: 'rebooted' }), 'r.reboot_success | length == 2'),
    ],
  ],
  [
    'a rule loses the description that it no longer has',
    [
      group({ ...HTTPS, rule_desc: 'old' }),
      ...step(group(HTTPS), 'r is changed', "'description' not in r.ip_permissions[0].ip_ranges[0]"),
    ],
  ],
  ['a volume with no name and no device is made once', [BOX, disk(), ...step(disk(), 'r is not changed')]],
  [
    'a filter with underscores overrides one with dashes',
    step(
      { aws_az_info: { filters: { zone_name: 'us-east-1c', 'zone-name': 'us-east-1a' } } },
      "r.availability_zones[0].zone_name == 'us-east-1c'",
    ),
  ],
  ['the old ec2_vpc gives its region', step({ ec2_vpc: { cidr_block: '10.2.0.0/16' } }, "r.vpc.region == 'us-east-1'")],
  [
    'a launch keeps its secondary addresses, and every documented attribute can be read',
    [
      ...step(
        launch('a', { network: { private_ip_addresses: ['127.128.0.77'] } }),
        'r.instances[0].network_interfaces[0].private_ip_addresses | length == 2',
      ),
      ...step(
        { ec2_instance_info: { attributes: ['productCodes', 'sriovNetSupport', 'enclaveOptions'] } },
        'r.instances[0].attributes | length == 3',
      ),
    ],
  ],
])('%s', async (_, tasks) => {
  expect(await outputOf('run', tasks)).toContain('failed=0')
})

test('what old modules passed over gets a warning', async () => {
  const output = await outputOf('run', [
    ...step(group({ ports: [53] }, HTTPS), 'r.ip_permissions | length == 1'),
    {
      ec2: {
        image: IMAGE,
        instance_type: 't3.micro',
        volumes: [{ device_name: '/dev/sdf', volume_size: 1, tags: {} }],
      },
    },
  ])
  expect(output).toMatch(/a rule names no source.*a volume has the key "tags"/s)
})

test('a volume that went with its instance is not waited for', async () => {
  const tasks = [
    BOX,
    { ...disk({ delete_on_termination: true }), register: 'disk' },
    { ec2_instance: { name: 'box', state: 'absent' } },
  ]
  const { ok, ec2 } = await project({
    'site.yml': play(...tasks, { aws_az_info: {} }, { ec2_vol: { id: '{{ disk.volume_id }}', state: 'absent' } }),
  })
  let before = 0
  ec2.whenCalled('DescribeAvailabilityZones', () => {
    before = ec2.calls.DescribeVolumes
  })
  await ok('run site.yml')
  expect(ec2.calls.DescribeVolumes - before).toBe(1)
})

test("the inventory filters several tags as a list, and shows muster's own only by name", async () => {
  const inventory = {
    plugin: 'aws_ec2',
    regions: ['us-east-1'],
    hostnames: ["tag:Role,Name | map('upper')"],
    keyed_groups: [
      { key: 'tags', prefix: 'tag' },
      { key: "tags['muster:slot']", prefix: 'slot' },
    ],
  }
  const tasks = [
    launch('a', { tags: { Role: 'web' } }),
    { meta: 'refresh_inventory' },
    check(
      "groups.aws_ec2 == ['WEB']",
      "groups | select('match', 'tag_|slot') | sort == ['slot_a_1', 'tag_Name_a', 'tag_Role_web']",
      "hostvars.WEB.tags | sort == ['Name', 'Role']",
    ),
  ]
  expect(await outputOf('up -i a.aws_ec2.yml', tasks, { 'a.aws_ec2.yml': JSON.stringify(inventory) })).toContain(
    'failed=0',
  )
})

test.each([
  [{ ec2_key: { name: 'k', file_name: '~/made' } }, '~/made'],
  [{ copy: { content: 'x', dest: '{{ playbook_dir }}/made' } }, '{{ playbook_dir }}/made'],
])('plan goes on past a file that %j would have made, and still fails for any other', async (maker, path) => {
  const site = (path: string) => play(maker, { file: { path, mode: '0400' } }, launch('web'))
  const { ok, run } = await project({ 'site.yml': site(path), 'other.yml': site('/no/such/file') })
  expect(eventsIn(await ok('plan site.yml --json'), 'plan')[0].rows).toContainEqual(
    expect.objectContaining({ name: 'web' }),
  )
  expect((await run('plan other.yml')).exit).toBe(2)
})

test('plan builds on the subnet of an instance that its template places', async () => {
  const tasks = [
    { ec2_launch_template: { name: 'tpl', image_id: IMAGE, instance_type: 't3.micro' } },
    { ec2_instance: { name: 'web', launch_template: { name: 'tpl' } }, register: 'web' },
    { ec2_eni: { name: 'second', subnet_id: '{{ web.instances[0].subnet_id }}' } },
  ]
  expect(await outputOf('plan', tasks)).toContain('3 to create.')
})

test('an orphan that --prune would keep is said to stay, and why', async () => {
  const snapshot = { ec2_snapshot: { volume_id: '{{ box.instances[0].block_device_mappings[0].ebs.volume_id }}' } }
  const { ok, write } = await project({ 'site.yml': play(BOX, snapshot) })
  await ok('up site.yml')
  write('site.yml', play(BOX))
  expect((await ok('plan site.yml')).output).toMatch(/stays even with --prune\n +it may be the only copy/)
})
