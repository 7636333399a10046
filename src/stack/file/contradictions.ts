// What a stack file says that cannot all be true, as far as the file alone shows it.

import type { Position, Problem } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { asBoolean, Template } from '../../core/value.ts'
import { VIA_VARIABLE } from '../../playbook/connection-settings.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { isRange } from './ports.ts'
import type { Group, StackFile } from './read.ts'

type Refuse = (message: string, at: Position | undefined, hint?: string) => void

export function contradictionsIn(stackFile: StackFile): Problem[] {
  const problems = new Map<string, Problem>()
  const refuse: Refuse = (message, at, hint) => problems.set(message, { severity: 'error', message, at, hint })
  for (const group of stackFile.groups) {
    checkWayIn(group, stackFile, refuse)
    checkSettings(group, stackFile, refuse)
  }
  checkBalancer(stackFile, refuse)
  return [...problems.values()]
}

function groupNamed(name: string, { groups }: StackFile, key: string, at: Position | undefined, refuse: Refuse) {
  const names = groups.map((group) => group.name)
  const found = groups.find((group) => group.name === name)
  if (!found)
    refuse(
      `${key} names "${name}", which is no group of this stack`,
      at,
      didYouMean(name, names) ?? `Its groups are: ${names.join(', ')}.`,
    )
  return found
}

function checkWayIn(group: Group, stackFile: StackFile, refuse: Refuse): void {
  const { name, via, isPrivate, settings, positions } = group
  const vars = settings.get('vars')
  const hasOwnWay = vars instanceof Map && ['ansible_ssh_common_args', VIA_VARIABLE].some((key) => vars.has(key))
  if (isPrivate && via === undefined && !hasOwnWay) {
    const hint =
      'Give it "via: GROUP", a group with a public address. If a VPN leads there, write "public_ip: false" instead.'
    refuse(`"${name}" is private, and nothing leads to it`, positions.get('private'), hint)
  }
  if (via === undefined) return
  const gate = groupNamed(via, stackFile, 'via', positions.get('via'), refuse)
  if (gate?.settings.get('count') === 0 && settings.get('count') !== 0) {
    refuse(`"${name}" is reached through "${via}", whose count is 0`, gate.positions.get('count'))
  }
  const chain = [name]
  for (
    let next = gate;
    next && chain.length <= stackFile.groups.length;
    next = stackFile.groups.find((each) => each.name === next?.via)
  ) {
    chain.push(next.name)
    if (next !== group) continue
    refuse(`nothing leads to "${name}": via goes in a circle, ${chain.join(' to ')}`, positions.get('via'))
    return
  }
}

function checkSettings(
  { name, settings, positions, ports, isPrivate }: Group,
  stackFile: StackFile,
  refuse: Refuse,
): void {
  for (const source of ports.flatMap(({ from = [] }) => from).filter((each) => !isRange(each))) {
    groupNamed(source, stackFile, 'from', positions.get('ports'), refuse)
  }
  if (isPrivate && settings.has('public_ip') && asBoolean(settings.get('public_ip')) !== false) {
    refuse(`"${name}" is private, so it cannot have public_ip`, positions.get('public_ip'), 'Leave one of the two out.')
  }
  if (settings.has('role') && settings.has('instance_profile')) {
    refuse(
      `"${name}" has both a role and an instance_profile`,
      positions.get('role'),
      'An instance has one role. Leave one of the two out.',
    )
  }
  for (const key of stackFile.network ? ['subnet', 'security_groups'] : []) {
    const hint = `What exists already is in another VPC. Leave out "${key}", or "network".`
    if (settings.has(key)) refuse(`a group cannot have ${key} in the stack's own network`, positions.get(key), hint)
  }
}

function checkBalancer(stackFile: StackFile, refuse: Refuse): void {
  const { balancer, network, positionOf } = stackFile
  if (!balancer) return
  const at = (key: string) => valuePosition(balancer.settings, key)
  const group = groupNamed(balancer.group, stackFile, 'to', at('to'), refuse)
  const zones = network && (typeof network.zones === 'number' ? network.zones : network.zones.length)
  if (zones === 1) refuse(IN_ONE_ZONE, positionOf('network'), 'Give the network "zones: 2".')
  if (network && balancer.settings.get('subnets'))
    refuse("a load balancer cannot have subnets in the stack's own network", at('subnets'))
  const own = balancer.settings.get('subnets') ?? undefined
  const subnets = [own ?? group?.settings.get('subnet') ?? []].flat()
  if (subnets.length === 1 && !(subnets[0] instanceof Template)) {
    refuse(
      IN_ONE_ZONE,
      own ? at('subnets') : group?.positions.get('subnet'),
      'Give a list of subnets, in two zones or more.',
    )
  }
  if (['port', 'path'].some((key) => group?.health?.get(key) instanceof Template)) {
    refuse(
      'the load balancer checks this port and path too, so they cannot be templates',
      group?.positions.get('health'),
    )
  }
}

export const IN_ONE_ZONE = 'a load balancer needs two zones, and this one would have one'
