import { type Raw, Template } from '../../core/value.ts'
import { VIA_VARIABLE } from '../../playbook/connection-settings.ts'
import { repr } from '../../python/text.ts'
import { balancerParts } from './balancer.ts'
import { firewallsOf, firewallTasks } from './firewall.ts'
import { type GroupKey, type KeySetting, keysOf } from './keys.ts'
import { existingNetworks, type Network, networkOf, reachChecks } from './network.ts'
import { ownNetwork } from './own-network.ts'
import { check, launchedOf, orElse, ownPlay, regionDefaults, resultsOf } from './parts.ts'
import type { Group, StackFile } from './read.ts'
import { roleNameOf, roleTasks } from './role.ts'
import { teamKeysPlay } from './team-keys.ts'
import { keptVolumeTasks, launchedVolumes, mountPlays, volumeIdsOf } from './volumes.ts'
import { from, jinja, type Written } from './write.ts'

export interface Expansion extends KeySetting {
  /** Who may reach SSH if the file does not say. */
  readonly caller: string
}

export const LAUNCH_TASK = 'Launch the instances'

/** The plays that come before the user's own, which launch the instances and add them as hosts, and those that come after. */
export async function expand(
  stackFile: StackFile,
  expansion: Expansion,
): Promise<{ before: Written[]; after: Written[] }> {
  const { groups, wait, network, balancer, teamKeys } = stackFile
  const { stack } = expansion
  const keys = await keysOf(groups, expansion)
  const networks = network ? [ownNetwork(stackFile, network, stack)] : existingNetworks(groups)
  const front = balancer && balancerParts(stackFile, balancer, networkOf(networks, balancer.group), stack)
  const firewalls = networks.map((each) => firewallTasks(stackFile, each, expansion))
  const machineFor = (group: Group) =>
    machineOf(stackFile, group, stack, keys.of(group), networkOf(networks, group.name))
  const machines = Object.fromEntries(groups.map((group) => [group.name, machineFor(group)]))
  const needsZones = network || groups.some(({ settings }) => settings.has('role'))
  const launch = {
    ...ownPlay(`Launch ${stack}`, 'localhost'),
    module_defaults: regionDefaults(stackFile),
    vars: { stack_groups: machines, ...front?.vars },
    tasks: [
      ...countChecks(groups),
      ...(needsZones ? [{ name: 'List the zones', aws_az_info: {}, register: 'stack_zones' }] : []),
      ...networks.flatMap(({ checks }) => checks),
      ...reachChecks(stackFile, networks),
      ...(front?.checks ?? []),
      // First, since a policy may be misspelt, and EC2 learns of a new role late.
      ...groups.flatMap((group) => roleTasks(stack, group)),
      ...keys.tasks,
      ...networks.flatMap(({ tasks }) => tasks),
      ...(front?.tasks ?? []),
      ...firewalls.flatMap(({ beforeLaunch }) => beforeLaunch),
      ...(groups.length > 0 ? [launchTask(stack, groups, Object.values(machines))] : []),
      ...firewalls.flatMap(({ afterLaunch }) => afterLaunch),
      ...groups.flatMap((group, index) => keptVolumeTasks(stack, group, index)),
      ...groups.map((group) => addHostTask(groups, group, keys.of(group).file, front?.hostVariable)),
      ...(front ? [{ name: 'Tell of the load balancer', set_fact: { load_balancer: front.hostVariable } }] : []),
    ],
  }
  const team = teamKeys && teamKeysPlay(teamKeys, groups, stackFile.positionOf('authorized_keys'), keys.publicHalf)
  const waiting = {
    ...ownPlay('Wait until the hosts answer', groups),
    tasks: [{ name: 'Log in', wait_for_connection: { timeout: 600 } }],
  }
  return {
    before: [
      launch,
      ...(groups.length > 0 ? [wait ? waiting : undefined, team].filter(Boolean) : []),
      ...mountPlays(groups),
    ],
    after: [...healthPlays(stackFile), ...(front?.plays ?? [])],
  }
}

function healthPlays({ groups }: StackFile): Written[] {
  return groups.flatMap((group) => {
    const { name, health, positions } = group
    if (!health) return []
    const addresses = health.get('command') ? [] : [['addresses', [jinja('private_ip'), '127.0.0.1']] as const]
    const task = { name: 'Check the health', wait_for_health: new Map<Raw, Written>([...health, ...addresses]) }
    const tasks = [from(positions.get('health'), task)]
    return [{ ...ownPlay(`Wait until ${name} is healthy`, [group]), tasks }]
  })
}

/** A template that decides a count must give a whole number: `int` alone makes 0 of anything else. */
function countChecks(groups: readonly Group[]): Written[] {
  return groups
    .filter(({ settings }) => settings.get('count') instanceof Template)
    .map(({ name, positions }) => {
      const count = `stack_groups['${name}'].count`
      const isWhole = `0 <= ${count} | int(-1) == ${count} | float(-2)`
      return check(
        positions.get('count'),
        `Check the count of ${name}`,
        isWhole,
        `the count of ${name} must be a whole number`,
      )
    })
}

function machineOf(stackFile: StackFile, group: Group, stack: string, key: GroupKey, network: Network) {
  const { settings, isPrivate } = group
  const launched = [
    'count',
    'min_count',
    'type',
    'image',
    'disk',
    'spot',
    'user_data',
    'tags',
    'protect',
    'security_groups',
  ]
  const volumes = launchedVolumes(group)
  const machine: Record<string, Written> = {
    ...Object.fromEntries(launched.map((key) => [key, settings.get(key)])),
    [stackFile.network ? 'network_zones' : 'zones']: settings.get('zones'),
    subnets: network.subnetsOf(group),
    // The stack's own private subnets give no address anyway.
    public_ip: isPrivate && !stackFile.network ? false : settings.get('public_ip'),
    instance_profile: roleNameOf(stack, group) ?? settings.get('instance_profile'),
    volumes: volumes.length > 0 ? volumes : undefined,
    key_pair: jinja(`${key.register}.key.name`),
    stand_in_key: key.standIn,
    firewalls: firewallsOf(stackFile, group, stack),
  }
  return machine
}

/** One loop over every host of every group, so that all launches overlap. */
function launchTask(stack: string, groups: readonly Group[], machines: readonly Record<string, Written>[]): Written {
  const setting = (key: string) => jinja(`stack_groups[item.0].${key}`)
  const optional = (key: string) =>
    machines.some((machine) => machine[key] !== undefined)
      ? jinja(`stack_groups[item.0].${key} | default(omit)`)
      : undefined
  const listOf = (key: string) => `([${orElse(`stack_groups[item.0].${key}`, '[]')}] | flatten)`
  const root = {
    device_name: 'root',
    ebs: { volume_size: optional('disk'), volume_type: 'gp3', encrypted: true, delete_on_termination: true },
  }
  // Each host starts at the next subnet, and may fall back to the others.
  const turn = '(item.1 - 1) % (stack_subnets | length)'
  const vars = {
    stack_subnets: optional('subnets') && jinja(listOf('subnets')),
    stack_root: optional('volumes') && root,
  }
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
      stand_in_key: optional('stand_in_key'),
      security_groups: optional('security_groups')
        ? jinja(`stack_groups[item.0].firewalls + ${listOf('security_groups')}`)
        : setting('firewalls'),
      subnets:
        vars.stack_subnets && jinja(`stack_subnets[${turn}:] + stack_subnets[:${turn}] if stack_subnets else omit`),
      network_interfaces:
        optional('public_ip') && jinja(`omit if ${publicIp} in [none, omit] else [{'assign_public_ip': ${publicIp}}]`),
      zones: optional('zones'),
      spot: optional('spot'),
      protect: optional('protect') ? jinja('stack_groups[item.0].protect | default(false, true)') : false,
      user_data: optional('user_data'),
      iam_instance_profile: optional('instance_profile'),
      tags: optional('tags'),
      volumes: vars.stack_root ? jinja(`[stack_root] + ${listOf('volumes')}`) : [root],
      http_tokens: 'required',
    },
    vars: (vars.stack_subnets ?? vars.stack_root) && vars,
    loop: jinja(hosts.join(' + ')),
    loop_control: { label: new Template('{{ item.0 }}-{{ item.1 }}') },
    register: 'stack_launched',
  }
}

function addHostTask(
  groups: readonly Group[],
  group: Group,
  keyFile: Raw | undefined,
  load_balancer: Written,
): Written {
  const { name, settings, at, positions } = group
  const gate = groups.find((other) => other.name === group.via)
  const noGate = repr(`${name} is reached through ${group.via}, which has no instance`)
  const host = new Template(`${name}-{{ item.item.1 }}`)
  const own = settings.get('vars')
  const args = {
    name: host,
    groups: [name],
    ansible_host: jinja(
      gate
        ? 'item.instances[0].private_ip_address'
        : 'item.instances[0].public_ip_address | default(item.instances[0].private_ip_address)',
    ),
    ansible_user: settings.get('user'),
    ansible_ssh_private_key_file: keyFile,
    instance_id: jinja('item.instances[0].instance_id'),
    private_ip: jinja('item.instances[0].private_ip_address'),
    public_ip: jinja('item.instances[0].public_ip_address | default(none)'),
    [VIA_VARIABLE]:
      gate &&
      new Template(`${gate.name}-{{ ${resultsOf(gate)} | map(attribute='item.1') | first | mandatory(${noGate}) }}`),
    volume_ids: volumeIdsOf(group, groups.indexOf(group)),
    load_balancer,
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
    loop: launchedOf(group),
    loop_control: { label: host },
    changed_when: false,
  })
}
