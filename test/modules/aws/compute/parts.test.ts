// Interfaces, placement groups, snapshots, images and launch templates.
import { describe, expect, test } from 'vitest'
import { IMAGE, tagsOf } from '../../../support/ec2.ts'
import { eventsIn, launch, play, project, refused, step, writes } from '../../../support/stack.ts'

const SUBNET = '{{ found.subnets[0].id }}'
const FIND_SUBNET = { ec2_vpc_subnet_info: { filters: { availability_zone: 'us-east-1a' } }, register: 'found' }
const BOX = '{{ box.instance_ids[0] }}'
const box = (more = {}) => ({ ...launch('box', more), register: 'box' })

const EVERYTHING = play(
  FIND_SUBNET,
  { ec2_security_group: { name: 'side', description: 'd' } },
  { ec2_placement_group: { name: 'apart', strategy: 'spread' } },
  { ec2_launch_template: { name: 'base', image_id: IMAGE, instance_type: 't3.nano' }, register: 'base' },
  box({ placement: { group_name: 'apart' }, vpc_subnet_id: SUBNET }),
  { ec2_eni: { subnet_id: SUBNET, security_groups: ['side'], instance_id: BOX, device_index: 1, attached: true } },
  { ec2_snapshot: { instance_id: BOX, device_name: '/dev/sda1', last_snapshot_min_age: 60 } },
  { ec2_ami: { name: 'golden', instance_id: BOX, no_reboot: true, wait: true }, register: 'golden' },
  launch('clone', { image_id: '{{ golden.image_id }}', volumes: [{ device_name: 'root', ebs: { volume_size: 9 } }] }),
  { ec2_instance: { name: 'templated', launch_template: { id: '{{ base.template.launch_template_id }}' } } },
)

const prefixesOf = (ids: string[]) =>
  ids
    .map((id) => id.split('-')[0])
    .sort()
    .join(' ')

describe('in a stack', () => {
  test.each([
    ['a calm day', {}],
    [
      'lost replies and lag',
      {
        resourceLag: 0.15,
        drop: {
          CreateNetworkInterface: 1,
          CreatePlacementGroup: 1,
          CreateLaunchTemplate: 1,
          CreateSnapshot: 1,
          CreateImage: 1,
        },
      },
    ],
  ])('each is planned, made once and taken down, but for the backups: %s', async (_, faults) => {
    const { ok, ec2 } = await project({ 'site.yml': EVERYTHING }, { faults })
    const { rows } = eventsIn(await ok('plan site.yml --json'), 'plan')[0]
    expect([rows.filter(({ action }) => action === 'create').length, writes(ec2.calls)]).toEqual([9, {}])
    await ok('up site.yml')
    const made = ec2.leftovers()
    expect(prefixesOf(made)).toBe('ami eni i i i lt pg sg snap snap')
    await ok('plan site.yml --exit-code')
    await ok('up site.yml --prune --yes')
    expect(ec2.leftovers()).toEqual(made)

    expect((await ok('down site.yml --yes')).output).toMatch(/golden.*--delete-volumes/)
    expect(prefixesOf(ec2.leftovers())).toBe('ami snap snap')
    await ok('down site.yml --yes --delete-volumes')
    expect(ec2.leftovers()).toEqual([])
  })

  test('--prune leaves what an instance still uses, and every backup', async () => {
    const { ok, ec2, write } = await project({ 'site.yml': EVERYTHING })
    await ok('up site.yml')
    write('site.yml', play(FIND_SUBNET, box({ placement: { group_name: 'apart' }, vpc_subnet_id: SUBNET })))
    await ok('up site.yml --prune --yes')
    expect(prefixesOf(ec2.leftovers())).toBe('ami eni i pg sg snap snap')
  })

  test("a replacement gets its predecessor's interface", async () => {
    const eni = { ec2_eni: { subnet_id: SUBNET, instance_id: BOX, device_index: 1, attached: true } }
    const { ok, ec2 } = await project({
      'site.yml': play(FIND_SUBNET, box({ vpc_subnet_id: SUBNET, instance_type: '{{ size }}' }), eni),
    })
    const second = () => ec2.live().map(({ NetworkInterfaces }) => NetworkInterfaces[1].id)
    await ok('up site.yml --stack s -e size=t3.micro')
    const before = second()
    expect((await ok('plan site.yml --stack s -e size=t3.small --replace')).output).toContain(
      `only one instance can have ${before}`,
    )
    await ok('up site.yml --stack s -e size=t3.small --replace --yes')
    expect([second(), ec2.totals.launched]).toEqual([before, 2])
  })

  test("none of another's is removed or shared", async () => {
    const { ok, ec2, write } = await project({ 'site.yml': EVERYTHING })
    await ok('run site.yml')
    const before = ec2.leftovers()
    const [{ images, snapshots, interfaces }] = ec2.regions()
    const tasks = [
      { ec2_placement_group: { name: 'apart', state: 'absent' } },
      { ec2_launch_template: { name: 'base', state: 'absent' } },
      { ec2_ami: { image_id: images.all()[0].id, state: 'absent', delete_snapshot: true } },
      { ec2_ami: { image_id: images.all()[0].id, launch_permissions: { group_names: ['all'] } } },
      { ec2_snapshot: { snapshot_id: snapshots.all()[0].id, state: 'absent' } },
      { ec2_eni: { eni_id: interfaces.all()[1].id, state: 'absent', force_detach: true } },
    ]
    write('site.yml', play(...tasks.flatMap((task) => refused(task, 'this stack did not create'))))
    await ok('up site.yml')
    expect(ec2.leftovers()).toEqual(before)
  })
})

test('ec2_eni converges on addresses and attachment, and removes only what it is told to', async () => {
  const eni = (more = {}) => ({ ec2_eni: { name: 'side', subnet_id: SUBNET, ...more } })
  const address = (last: number) => `{{ found.subnets[0].cidr_block | replace('0/20', '${last}') }}`
  const attached = {
    instance_id: BOX,
    device_index: 1,
    attached: true,
    delete_on_termination: true,
    source_dest_check: false,
  }
  const site = play(
    FIND_SUBNET,
    box({ vpc_subnet_id: SUBNET }),
    ...step(eni({ secondary_private_ip_address_count: 2 }), 'r.interface.private_ip_addresses | length == 3'),
    ...step(
      eni({ secondary_private_ip_addresses: [address(99)], purge_secondary_private_ip_addresses: true }),
      'r.interface.private_ip_addresses | length == 2',
    ),
    ...step(eni(attached), 'r.interface.attachment.delete_on_termination', 'not r.interface.source_dest_check'),
    ...step(eni(attached), 'r is not changed'),
    ...refused({ ec2_eni: { instance_id: BOX, state: 'absent', force_detach: true } }, 'does not say which interface'),
    ...refused(eni({ state: 'absent' }), 'is attached to'),
    ...step(eni({ state: 'absent', force_detach: true }), 'r is changed'),
    ...step({ ec2_eni_info: { filters: { 'attachment.instance-id': BOX } } }, 'r.network_interfaces | length == 1'),
  )
  expect((await (await project({ 'site.yml': site })).ok('run site.yml')).output).toContain('failed=0')
})

test('ec2_launch_template adds a version only for a difference, and never loses its last one', async () => {
  const template = (more) => ({ ec2_launch_template: { name: 'base', ...more } })
  const data = {
    instance_type: 't3.nano',
    block_device_mappings: [{ device_name: '/dev/sdb', ebs: { volume_size: 5 } }],
  }
  const site = play(
    template(data),
    ...step(template(data), 'r is not changed'),
    ...step(
      template({ image_id: IMAGE, default_version: 1 }),
      '[r.latest_version, r.default_version] == [2, 1]',
      "r.latest_template.launch_template_data.instance_type == 't3.nano'",
    ),
    ...step(template({ version_description: 'again' }), '[r.latest_version, r.default_version] == [3, 3]'),
    ...refused(template({ default_version: 9 }), 'has no version 9'),
    ...refused(template({ state: 'absent', versions_to_delete: [1, 2, 3] }), 'must keep one version'),
    ...step(template({ state: 'absent', versions_to_delete: [3] }), 'r.deleted_versions[0].version_number == 3'),
    ...step({ ec2_launch_template_info: {} }, 'r.launch_templates[0].default_version_number == 2'),
  )
  expect((await (await project({ 'site.yml': site })).ok('run site.yml')).output).toContain('failed=0')
})

test('ec2_ami tags and shares an image, refuses a name in use, and takes its snapshots only if told to', async () => {
  const ami = (name: string) => ({
    ec2_ami: { name, instance_id: BOX, tags: { Team: 'a' }, launch_permissions: { user_ids: ['1'] } },
    register: name,
  })
  const site = play(
    box(),
    ami('one'),
    ami('two'),
    ...refused(ami('one'), 'already has the name'),
    ...step(
      { ec2_ami: { image_id: '{{ one.image_id }}', launch_permissions: { user_ids: ['2'] } } },
      "r.launch_permissions == [{'UserId': '2'}]",
    ),
    { ec2_ami: { image_id: '{{ one.image_id }}', state: 'absent' } },
    ...step(
      { ec2_ami: { image_id: '{{ two.image_id }}', state: 'absent', delete_snapshot: true } },
      'r.snapshots_deleted | length == 1',
    ),
  )
  const { ok, ec2 } = await project({ 'site.yml': site }, { bootSeconds: 1 })
  await ok('run site.yml')
  expect([ec2.regions()[0].images.all(), ec2.regions()[0].snapshots.all().map(tagsOf)]).toEqual([[], [{ Team: 'a' }]])
})

test('ec2_instance attaches an interface to an instance that exists, and swaps its profile', async () => {
  const eni = (name: string) => ({ ec2_eni: { name, subnet_id: SUBNET }, register: name })
  const ids = (...names: string[]) => names.map((name) => ({ id: `{{ ${name}.interface.id }}` }))
  const grown = box({ network_interfaces_ids: ids('a', 'b'), iam_instance_profile: 'new' })
  const site = play(
    ...[FIND_SUBNET, eni('a'), eni('b'), box({ network_interfaces_ids: ids('a'), iam_instance_profile: 'old' })],
    ...step(
      grown,
      'r.instances[0].network_interfaces | length == 2',
      "r.instances[0].iam_instance_profile.arn.endswith('/new')",
    ),
    ...step(grown, 'r is not changed'),
  )
  expect((await (await project({ 'site.yml': site })).ok('run site.yml')).output).toContain('failed=0')
})
