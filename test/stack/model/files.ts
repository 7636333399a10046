// What the user has written: a list of groups, as a stack file or as a playbook.
import fc from 'fast-check'
import { IMAGE, TRUST_EC2 } from '../../support/ec2.ts'

export const STACK = 's'

export interface Group {
  name: string
  count: unknown
  type: string | string[]
  image: string
  /** A file's name, or none for a generated key. */
  key: string | undefined
  ports: number[]
  disk: unknown
  /** What a launch may settle for. The old module takes none of it. */
  leeway: object | undefined
  protect: boolean
  /** What each instance gets. For an address, a stack file has a volume that goes with the instance, and a port for a group. */
  extra: 'address' | 'volume' | undefined
  /** What is made for the group before it launches. `stackFile` says what each means there. */
  service: keyof typeof SERVICES | undefined
}

/** How a playbook launches the group of each name. A stack file refuses the odd names. */
const STYLES = new Map([
  ['web', 'count'],
  ['db', 'exact_count'],
  ['cache', 'old'],
  ['web-1', 'rescued'],
  ['queue', 'key only'],
  ['batch', 'dry run first'],
  ['n'.repeat(186), 'count'],
  ['m'.repeat(199), 'exact_count'],
  ['l'.repeat(245), 'count'],
  ['x'.repeat(300), 'count'],
  ['w*', 'exact_count'],
  [' a b? [c] \\', 'old'],
  [`${'é'.repeat(199)}🙂`, 'count'],
])
const NAMES = [...STYLES.keys()]

/** For each setting, values that work and values that may not. */
const CHOICES = {
  name: [NAMES.slice(0, 9), NAMES.slice(9)],
  count: [
    [1, 2, 0, 3, '{{ 2 }}', "{{ '1' }}", 1, 12],
    ["{{ '' }}", "{{ '' | int }}", '{{ none }}', "{{ 'two' }}", '{{ 1.5 }}', '{{ 0 - 1 }}', '{{ unset }}'],
  ],
  type: [
    ['t3.micro', 't3.small', 't3.large', 'm5.large', ['t3.large', 't3.micro']],
    ['t3.smal', 't4g.small', "{{ '' }}", '{{ unset }}'],
  ],
  image: [
    ['ubuntu-24.04', 'debian-12', IMAGE],
    ["{{ 'ubunto' }}", "{{ '' }}", "{{ 'ami-!' }}"],
  ],
  key: [[undefined, 'alice', 'bob', './alice'], ['missing']],
  ports: [[[], [80], [80, 443]], [['eighty']]],
  disk: [
    [undefined, 10, "{{ '20' }}"],
    [1, "{{ '' }}", "{{ '' | int }}"],
  ],
  leeway: [
    [undefined, undefined, { spot: 'prefer' }, { zones: ['us-east-1b', 'us-east-1c'] }, { min_count: 0 }],
    [{ zones: ['mars'] }, { min_count: 99 }],
  ],
  protect: [[false, false, false, true], [false]],
  extra: [[undefined, 'address', 'volume'], [undefined]],
  service: [[undefined, undefined, 'role', 'role', 'NAT', 'record', 'zone', 'balancer', 'balancer'], ['their role']],
}

const anyOf = (values: unknown[]) => fc.constantFrom(...values)

/** A group that works, since a sequence that starts with a mistake never has a stack to harm. */
export const groups = fc.record(
  Object.fromEntries(Object.entries(CHOICES).map(([key, [usual]]) => [key, anyOf(usual)])),
) as fc.Arbitrary<Group>

/** A setting and its new value, which is odd one time in three. */
export const settings = anyOf([
  ...Object.keys(CHOICES),
  'name',
  'count',
  'count',
  'type',
  'type',
  'image',
  'disk',
  'key',
  'service',
  'service',
]).chain((key) => {
  const [usual, odd] = CHOICES[key].map(anyOf)
  return fc.tuple(fc.constant(key), fc.oneof(usual, usual, odd))
})

/** How many instances the group stands for, if its count is a whole number. */
export function countOf({ count }: Group): number | undefined {
  const digit = /^(?:\{\{ '?)?(\d+)(?:'? \}\})?$/.exec(String(count))?.[1]
  return digit === undefined ? undefined : Number(digit)
}

export const styleOf = ({ name }: Group) => STYLES.get(name)

/** It needs no machine. Its events tell which instances have been configured, and when. */
const CONFIGURE = {
  hosts: 'all',
  gather_facts: false,
  tasks: [{ assert: { that: 'broken is undefined' } }, { name: 'Configure', debug: { msg: '{{ instance_id }}' } }],
}

const SERVING = ['record', 'zone', 'balancer']

/** The groups whose hosts are behind a load balancer. A stack file has only one. */
export const balancedIn = (all: Group[], form: string) =>
  form === 'playbook'
    ? all.filter(({ service }) => service === 'balancer')
    : all.filter(({ service }) => SERVING.includes(service)).slice(0, 1)

export function stackFile(all: Group[]) {
  const gate = all.find((group) => group.service !== 'NAT' && countOf(group) > 0)?.name
  const settingsOf = ({ name, extra, service, leeway, ports, ...settings }: Group) => ({
    ...{ ...settings, ...leeway, user: 'ubuntu' },
    ports: [...ports, ...(extra === 'address' ? [{ port: 5432, from: [all[0].name, '10.9.0.0/16'] }] : [])],
    volumes: extra && [{ size: 1, keep: extra === 'volume' }],
    ...(service === 'NAT' && { private: true, ...(gate ? { via: gate } : { vars: { ansible_ssh_common_args: '' } }) }),
    ...(service === 'role' && {
      role: { policies: ['ReadOnlyAccess'], inline: ports.length > 0 ? READ_S3 : undefined },
    }),
    ...(service === 'their role' && { role: { policies: ['ReadOnlyAcess'] } }),
  })
  const [served] = balancedIn(all, 'stack file')
  const has = (...services: string[]) => all.some(({ service }) => services.includes(service)) || undefined
  return {
    ...{
      stack: STACK,
      ssh_from: '10.0.0.0/8',
      wait: false,
      isolate: has('zone'),
      network: has('NAT', 'zone') && { zones: 3 },
    },
    instances: Object.fromEntries(all.map((group) => [group.name, settingsOf(group)])),
    load_balancer: served && {
      to: `${served.name}:8080`,
      dns: served.service === 'record' ? `${handleOf(served.name)}.${THEIR_ZONE}` : undefined,
      certificate: served.ports.includes(443) ? 'arn:aws:acm:us-east-1:1:certificate/c' : undefined,
    },
    plays: [CONFIGURE],
  }
}

const READ_S3 = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: 's3:*', Resource: '*' }] }

/** In a playbook, the name of the group's hosts and of its inventory group. */
export const handleOf = (name: string) => `g${NAMES.indexOf(name)}`

function launchOf(group: Group, key_name: string, firewall: string | undefined) {
  const { name, count, type: instance_type, image } = group
  const common = { instance_type, key_name }
  const volumes = group.disk === undefined ? undefined : [{ device_name: 'root', ebs: { volume_size: group.disk } }]
  const profile = group.service === 'role' ? handleOf(name) : undefined
  const modern = {
    ...common,
    ...group.leeway,
    protect: group.protect,
    iam_instance_profile: profile,
    name,
    volumes,
    image_id: image,
    security_group: firewall ?? 'default',
    state: 'running',
  }
  const old = {
    ...common,
    instance_type: [instance_type].flat()[0],
    image,
    exact_count: count,
    instance_profile_name: profile,
    group: firewall ?? 'default',
    instance_tags: { Name: name },
    wait: true,
  }
  const register = 'made'
  switch (styleOf(group)) {
    case 'old':
      return [{ ec2: { ...old, count_tag: { Name: name } }, register }]
    case 'key only':
      return [{ ec2: { ...old, count_tag: 'Name' }, register }]
    case 'exact_count':
      return [{ ec2_instance: { ...modern, exact_count: count }, register }]
    case 'rescued': {
      const first = { ...modern, exact_count: count, zones: undefined, availability_zone: 'us-east-1a' }
      const fallback = { ...first, instance_type: 't3.nano', availability_zone: 'us-east-1b' }
      return [{ block: [{ ec2_instance: first, register }], rescue: [{ ec2_instance: fallback, register }] }]
    }
    case 'dry run first':
      return [
        { ec2_instance: { ...modern, exact_count: 5, instance_type: 't3.nano' }, check_mode: true },
        { ec2_instance: { ...modern, exact_count: count }, register },
      ]
    default:
      return [{ ec2_instance: { ...modern, count }, register }]
  }
}

const EXTRAS = {
  address: { ec2_eip: { device_id: '{{ item.id }}' } },
  volume: { ec2_vol: { instance: '{{ item.id }}', device_name: '/dev/sdf', volume_size: 1 } },
}

export const THEIR_ZONE = 'example.test'

const role = (name: string, { ports }: Group) => [
  {
    iam_role: {
      name,
      assume_role_policy_document: TRUST_EC2,
      managed_policies: ports.length > 0 ? ['ReadOnlyAccess'] : [],
    },
  },
  ...ports.map((port) => ({
    iam_policy: {
      ...{ iam_type: 'role', iam_name: name, policy_name: `p${port}` },
      policy_json: READ_S3,
    },
  })),
]

const record = (zone: string, name: string, { ports }: Group) => ({
  route53: { state: 'present', zone, record: name, type: 'A', value: `10.0.0.${ports.length}`, overwrite: true },
})

const SERVICES = {
  role,
  'their role': (_: string, group: Group) => role('elsewhere', group),
  // Somebody else has the records of some groups.
  record: (handle: string, group: Group) => [record(THEIR_ZONE, `${handle}.${THEIR_ZONE}`, group)],
  zone: (handle: string, group: Group) => [
    { route53_zone: { zone: `${handle}.test` } },
    record(`${handle}.test`, `*.${handle}.test`, group),
  ],
  balancer: (name: string) => [
    { ec2_vpc_subnet_info: { filters: { 'default-for-az': true } }, register: 'usual' },
    {
      elb_target_group: { name, state: 'present', protocol: 'tcp', port: 80, vpc_id: '{{ usual.subnets[0].vpc_id }}' },
    },
    {
      elb_network_lb: {
        ...{ name, subnets: "{{ usual.subnets | map(attribute='id') }}" },
        listeners: [{ Protocol: 'TCP', Port: 80, DefaultActions: [{ Type: 'forward', TargetGroupName: name }] }],
      },
    },
  ],
  NAT: (handle: string, { ports }: Group) => [
    { ec2_vpc_net: { name: 'net', cidr_block: '10.1.0.0/16' }, register: 'net' },
    { ec2_vpc_igw: { vpc_id: '{{ net.vpc.id }}' } },
    { ec2_vpc_subnet: { vpc_id: '{{ net.vpc.id }}', cidr: `10.1.${handle.slice(1)}.0/24` }, register: 'subnet' },
    { ec2_vpc_nat_gateway: { subnet_id: '{{ subnet.subnet.id }}', wait: ports.length > 0 }, register: 'nat' },
    {
      ec2_vpc_route_table: {
        ...{ vpc_id: '{{ net.vpc.id }}', tags: { Name: handle } },
        routes: [{ dest: '0.0.0.0/0', gateway_id: '{{ nat.nat_gateway_id }}' }],
      },
    },
  ],
}

export function playbook(all: Group[]) {
  const tasks = all.flatMap((group) => {
    const handle = handleOf(group.name)
    // One group's pair is named for the group, so that a change of key is a change to a pair that is in use.
    const pair = group.name === 'db' ? 'db' : (group.key ?? 'made')
    const key = group.key ? { key_material: `{{ lookup('file', '${group.key}.pub') }}` } : { key_type: 'ed25519' }
    const firewall = group.ports.length > 0 ? handle : undefined
    const rules = [{ ports: group.ports, cidr_ip: '10.0.0.0/8' }]
    const host = {
      name: `${handle}-{{ index + 1 }}`,
      groups: handle,
      ansible_host: '{{ item.address }}',
      instance_id: '{{ item.id }}',
    }
    return [
      { ec2_key: { name: pair, ...key } },
      ...(firewall ? [{ ec2_security_group: { name: firewall, description: 'd', rules } }] : []),
      ...(SERVICES[group.service]?.(handle, group) ?? []),
      ...launchOf(group, pair, firewall),
      ...(group.extra ? [{ ...EXTRAS[group.extra], loop: '{{ made | instances }}' }] : []),
      { add_host: host, loop: '{{ made | instances }}', loop_control: { index_var: 'index' } },
    ]
  })
  const register = balancedIn(all, 'playbook').map(({ name }) => ({
    elb_target: { target_group_name: handleOf(name), target_id: '{{ instance_id }}', state: 'present' },
    when: `'${handleOf(name)}' in group_names`,
  }))
  const configure = { ...CONFIGURE, tasks: [...CONFIGURE.tasks, ...register] }
  return [{ hosts: 'localhost', gather_facts: false, tasks: [{ ec2_key_info: {} }, ...tasks] }, configure]
}
