// The part of a stack file's expansion that says who may reach what. No group's name has an @, so none clashes with these.

import type { Network } from './network.ts'
import { sourcesFor } from './network.ts'
import { fromRange, isRange } from './ports.ts'
import type { Group, StackFile } from './read.ts'
import { from, type Written } from './write.ts'

const sharedName = (stack: string) => `muster/${stack}`
const sshName = (stack: string) => `muster/${stack}/@ssh`
const ownName = (stack: string, group: string) => `muster/${stack}/${group}`
export const balancerFirewall = (stack: string): string => `muster/${stack}/@load-balancer`

/** SSH then has a security group of its own: not all members have it, or the shared one must lose its other rules. */
const keepsSshApart = ({ isolates, groups }: StackFile) => isolates || groups.some(({ via }) => via)

function hasOwn({ groups, balancer }: StackFile, group: Group): boolean {
  const isNamed = groups.some((other) => sourcesFor(other).includes(group.name))
  return group.ports.length > 0 || group.via !== undefined || balancer?.group === group.name || isNamed
}

export function firewallsOf(stackFile: StackFile, group: Group, stack: string): string[] {
  return [
    sharedName(stack),
    ...(keepsSshApart(stackFile) && !group.via ? [sshName(stack)] : []),
    ...(hasOwn(stackFile, group) ? [ownName(stack, group.name)] : []),
  ]
}

const descriptionOf = ({ name, ports }: Group) =>
  ports.length > 0 && ports.every(({ from }) => !from) ? `The public ports of ${name}` : `The ports of ${name}`

/** `afterLaunch` takes rules away only once the instances have the groups that replace them. */
export function firewallTasks(
  stackFile: StackFile,
  network: Network,
  { stack, caller }: { stack: string; caller: string },
) {
  const { sshFrom, isolates, positionOf } = stackFile
  const vpc_id = network.isDefault ? undefined : network.vpcId
  const task = (name: string, group: object) =>
    from(network.at ?? positionOf('ssh_from'), { name, ec2_security_group: { ...group, vpc_id } })
  const ssh = (sshFrom ?? [caller]).map((range) => ({ proto: 'tcp', ports: [22], ...fromRange(range) }))
  const members = isolates ? [] : [{ proto: 'all', group_name: sharedName(stack) }]
  const shared = { name: sharedName(stack), description: `SSH to the stack ${stack}, and traffic within it` }
  // Without ssh_from, each caller's address is added and a colleague's stays.
  const purge_rules = sshFrom !== undefined
  const own = network.groups
    .filter((group) => hasOwn(stackFile, group))
    .map((group) =>
      from(group.positions.get('ports') ?? group.at, {
        name: `Open the ports of ${group.name}`,
        ec2_security_group: {
          name: ownName(stack, group.name),
          description: descriptionOf(group),
          vpc_id,
          rules: rulesOf(stackFile, group, stack),
        },
      }),
    )
  if (!keepsSshApart(stackFile)) {
    const open = task('Open SSH, and let the members reach each other', {
      ...shared,
      rules: [...ssh, ...members],
      purge_rules,
    })
    return { beforeLaunch: [open, ...own], afterLaunch: [] }
  }
  const forSsh = task('Open SSH', {
    name: sshName(stack),
    description: `SSH to the stack ${stack}`,
    rules: ssh,
    purge_rules,
  })
  return {
    beforeLaunch: [
      task("Make the members' security group", { ...shared, rules: members, purge_rules: false }),
      ...(network.groups.some(({ via }) => !via) ? [forSsh] : []),
      ...own,
    ],
    afterLaunch: [task('Close what the members no longer need', { ...shared, rules: members })],
  }
}

function rulesOf({ groups, balancer }: StackFile, { name, ports, via, health }: Group, stack: string): Written[] {
  // A rule may name a group whose own task comes later, and then makes it.
  const fromGroup = (source: string) => ({
    group_name: ownName(stack, source),
    group_desc: descriptionOf(groups.find((group) => group.name === source) as Group),
  })
  const checked = health?.get('path') ? [health.get('port')] : []
  return [
    ...ports.flatMap(({ from: sources = ['0.0.0.0/0'], ...port }) =>
      sources.map((source) => ({ ...port, ...(isRange(source) ? fromRange(source) : fromGroup(source)) })),
    ),
    ...(via ? [{ proto: 'tcp', ports: [22], ...fromGroup(via) }] : []),
    ...(balancer?.group === name
      ? [{ proto: 'tcp', ports: [...new Set([balancer.port, ...checked])], group_name: balancerFirewall(stack) }]
      : []),
  ]
}
