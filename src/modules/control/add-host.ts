import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { splitAddress } from '../../inventory/address.ts'
import { toText } from '../../python/text.ts'
import type { Module } from '../sdk/module.ts'
import { listOf, text } from '../sdk/params.ts'
import { ParameterError, splitArguments } from '../sdk/read-arguments.ts'

const params = {
  name: text().aliases('host', 'hostname').describe('A name or an address, perhaps with `:port`. Required.'),
  groups: listOf(text()).aliases('group', 'groupname').default([]),
}

const NO_PUBLIC_ADDRESS =
  'An instance in a private subnet has no public address: use private_ip (private_ip_address after ec2_instance). ' +
  'One that was launched without wait: true may not have its address yet.'

export const addHost: Module = {
  name: 'add_host',
  summary: 'Add a host to the inventory for the rest of the run. Every other key becomes one of its variables.',
  effect: 'adds-hosts',
  leavesHostAlone: true,
  openEnded: true,
  oncePerBatch: true,
  params,

  async run(given, { inventory, written }) {
    const { args, others } = splitArguments(params, given)
    if (!written.has('name')) throw new MusterError('add_host needs a name')
    if (!args.name) throw new ParameterError('name', "the host's name is null or empty", NO_PUBLIC_ADDRESS)
    const { host, port } = splitAddress(args.name)
    const variables = new Map<string, Value>([...others].map(([name, value]) => [toText(name), value]))
    for (const name of ['ansible_host', 'ansible_ssh_host']) {
      if (variables.get(name) === null) throw new ParameterError(name, `${name} is null`, NO_PUBLIC_ADDRESS)
    }
    if (port !== undefined) variables.set('ansible_ssh_port', port).set('ansible_port', port)
    const groups = [...new Set(args.groups.map((group) => group.trim()).filter(Boolean))]
    const changes = [
      inventory.addHost(host, variables),
      ...groups.flatMap((group) => [inventory.addGroup(group), inventory.addToGroup(host, group)]),
    ]
    return { fields: { changed: changes.includes(true), add_host: { host_name: host, groups, host_vars: variables } } }
  },
}
