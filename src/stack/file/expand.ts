import { type Raw, Template } from '../../core/value.ts'
import { writtenText } from '../../yaml/variables.ts'
import { firewallTasks, networksOf } from './network.ts'
import { ownKey } from './own-key.ts'
import type { Group, StackFile } from './read.ts'
import { from, jinja, type Written } from './write.ts'

export interface Expansion {
  readonly stack: string
  readonly file: string
  /** Who may reach SSH if the file does not say. */
  readonly caller: string
}

export const LAUNCH_TASK = 'Launch the instances'

/** The plays that launch a stack file's instances, add them as hosts and wait for them. */
export async function launchPlays(stackFile: StackFile, expansion: Expansion): Promise<Written[]> {
  const { groups, region, wait } = stackFile
  const { stack } = expansion
  const keys = await keysOf(groups, expansion)
  const machines = Object.fromEntries(groups.map((group) => [group.name, machineOf(group, stack, keys.of(group).name)]))
  const networks = networksOf(groups)
  const launch = {
    name: `Launch ${stack}`,
    hosts: 'localhost',
    gather_facts: false,
    tags: ['always'],
    module_defaults:
      region === undefined ? undefined : from(stackFile.positionOf('region'), { 'group/aws': { region } }),
    vars: { stack_groups: machines },
    tasks: [
      ...countChecks(groups),
      ...networks.flatMap(({ checks }) => checks),
      ...keys.tasks,
      ...networks.flatMap((network) => firewallTasks(stackFile, network, expansion)),
      ...(groups.length > 0 ? [launchTask(stack, groups)] : []),
      ...groups.map((group) => addHostTask(group, keys.of(group).file)),
    ],
  }
  const waiting = {
    name: 'Wait until the hosts answer',
    hosts: groups.map(({ name }) => name),
    gather_facts: false,
    tags: ['always'],
    tasks: [{ name: 'Log in', wait_for_connection: { timeout: 600 } }],
  }
  return wait && groups.length > 0 ? [launch, waiting] : [launch]
}

/** The plays that come after the user's own. */
export function healthPlays({ groups }: StackFile): Written[] {
  return groups.flatMap(({ name, health, positions }) => {
    if (!health) return []
    const addresses = health.get('command') ? [] : [['addresses', [jinja('private_ip'), '127.0.0.1']] as const]
    const task = { name: 'Check the health', wait_for_health: new Map<Raw, Written>([...health, ...addresses]) }
    const tasks = [from(positions.get('health'), task)]
    return [{ name: `Wait until ${name} is healthy`, hosts: name, gather_facts: false, tags: ['always'], tasks }]
  })
}

/** A template that decides a count must give a whole number: `int` alone makes 0 of anything else. */
function countChecks(groups: readonly Group[]): Written[] {
  return groups
    .filter(({ settings }) => settings.get('count') instanceof Template)
    .map(({ name, positions }) => {
      const count = `stack_groups['${name}'].count`
      return from(positions.get('count'), {
        name: `Check the count of ${name}`,
        assert: {
          that: `0 <= ${count} | int(-1) == ${count} | float(-2)`,
          fail_msg: `the count of ${name} must be a whole number`,
          quiet: true,
        },
      })
    })
}

/**
 * One key pair for each distinct key. A slash can't be in a stack's name, so no two stacks share a name.
 * These names are for new pairs: with `reuse`, a key keeps the pair that it has, however the groups have changed.
 */
async function keysOf(groups: readonly Group[], { stack, file }: Expansion) {
  const idOf = ({ settings }: Group) => writtenText(settings.get('key') ?? '')
  // Two paths may lead to one key, and then the first names the pair.
  const ids = [...new Set(groups.map(idOf))].sort()
  const keyOf = async (id: string, index: number) => {
    const users = groups.filter((group) => idOf(group) === id)
    const afterGroups = users.map(({ name }) => `muster/${stack}/${name}`).sort()
    const name = id === '' || ids.length === 1 ? `muster/${stack}` : afterGroups[0]
    const register = id === '' ? 'stack_key' : `stack_key_${index + 1}`
    const pairName = jinja(`${register}.key.name`)
    const given = users[0]?.settings.get('key')
    if (given === undefined) {
      const task = { name: 'Generate a key pair', ec2_key: { name, key_type: 'ed25519', reuse: afterGroups }, register }
      return { name: pairName, task, file: jinja(`${register}.key.private_key_file`) }
    }
    const at = users[0]?.positions.get('key')
    const { path, material } = await ownKey(given, file, at)
    const ec2_key = { name, key_material: material, reuse: afterGroups }
    const task = from(at, { name: 'Import your key', ec2_key, vars: { stack_key_file: path }, register })
    return { name: pairName, file: path, task }
  }
  const keys = await Promise.all(ids.map(keyOf))
  const of = (group: Group) => keys[ids.indexOf(idOf(group))] as (typeof keys)[number]
  return { tasks: keys.map(({ task }) => task), of }
}

function machineOf({ name, settings, ports }: Group, stack: string, keyPair: Raw): Written {
  const launched = [
    ...['count', 'min_count', 'type', 'image', 'disk', 'subnet', 'public_ip', 'zones', 'spot'],
    ...['user_data', 'instance_profile', 'tags', 'protect'],
  ]
  return {
    ...Object.fromEntries(launched.map((key) => [key, settings.get(key)])),
    key_pair: keyPair,
    firewalls: [`muster/${stack}`, ...(ports.length > 0 ? [`muster/${stack}/${name}`] : [])],
  }
}

/** One loop over every host of every group, so that all launches overlap. */
function launchTask(stack: string, groups: readonly Group[]): Written {
  const setting = (key: string) => jinja(`stack_groups[item.0].${key}`)
  const optional = (key: string) =>
    groups.some(({ settings }) => settings.has(key)) ? jinja(`stack_groups[item.0].${key} | default(omit)`) : undefined
  const publicIp = 'stack_groups[item.0].public_ip | default(none)'
  const hosts = groups.map(
    ({ name }) => `(['${name}'] | product(range(1, stack_groups['${name}'].count | int + 1)) | list)`,
  )
  return {
    name: LAUNCH_TASK,
    ec2_instance: {
      name: new Template(`${stack}-{{ item.0 }}-{{ item.1 }}`),
      series: new Template(`${stack}-{{ item.0 }}`),
      min_count: optional('min_count'),
      state: 'running',
      instance_type: setting('type'),
      image_id: setting('image'),
      key_name: setting('key_pair'),
      security_groups: setting('firewalls'),
      vpc_subnet_id: optional('subnet'),
      network_interfaces:
        optional('public_ip') && jinja(`omit if ${publicIp} in [none, omit] else [{'assign_public_ip': ${publicIp}}]`),
      zones: optional('zones'),
      spot: optional('spot'),
      protect: optional('protect') ? jinja('stack_groups[item.0].protect | default(false, true)') : false,
      user_data: optional('user_data'),
      iam_instance_profile: optional('instance_profile'),
      tags: optional('tags'),
      volumes: [
        {
          device_name: 'root',
          ebs: { volume_size: optional('disk'), volume_type: 'gp3', encrypted: true, delete_on_termination: true },
        },
      ],
      http_tokens: 'required',
    },
    loop: jinja(hosts.join(' + ')),
    loop_control: { label: new Template('{{ item.0 }}-{{ item.1 }}') },
    register: 'stack_launched',
  }
}

function addHostTask({ name, settings, at, positions }: Group, keyFile: Raw): Written {
  const host = new Template(`${name}-{{ item.item.1 }}`)
  const own = settings.get('vars')
  const launched = settings.has('min_count') ? " | selectattr('instances')" : ''
  const args = {
    name: host,
    groups: [name],
    ansible_host: jinja('item.instances[0].public_ip_address | default(item.instances[0].private_ip_address)'),
    ansible_user: settings.get('user'),
    ansible_ssh_private_key_file: keyFile,
    instance_id: jinja('item.instances[0].instance_id'),
    private_ip: jinja('item.instances[0].private_ip_address'),
    public_ip: jinja('item.instances[0].public_ip_address | default(none)'),
  }
  return from(positions.get('vars') ?? at, {
    name: `Add the hosts of ${name}`,
    add_host: new Map<Raw, Written>([
      ...Object.entries(args),
      ...(own instanceof Map ? own : []),
      ['name', host],
      ['groups', [name]],
    ]),
    args: own instanceof Template ? own : undefined,
    loop: jinja(`stack_launched.results | selectattr('item.0', 'eq', '${name}')${launched} | list`),
    loop_control: { label: host },
    changed_when: false,
  })
}
