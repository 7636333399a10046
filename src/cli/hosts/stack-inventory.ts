// A stack's hosts as an inventory, for `run --stack` and for modules that are run by hand.
import type { Value, Variables } from '../../core/value.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import type { Member } from '../../inventory/members.ts'
import { VIA_VARIABLE } from '../../playbook/connection-settings.ts'
import { instanceVariables } from '../../stack/fleet/host-variables.ts'
import { connectionVariables } from './inventory-formats.ts'
import type { Reachable, StackLogins } from './stack-logins.ts'

export interface HostSource {
  /** Tells it from other sources, for `--retry-failed`. */
  readonly name: string
  addTo(inventory: Inventory): void
}

function variablesOf(host: Reachable): Map<string, Value> {
  const { via } = host.settings
  const login = connectionVariables({ ...host.settings, jump: undefined })
  return new Map([...login, ...instanceVariables(host), ...(via ? [[VIA_VARIABLE, via] as const] : [])])
}

export const sourceOf = (hosts: readonly (Member & { readonly variables: Variables })[], name = ''): HostSource => ({
  name,
  addTo(inventory) {
    for (const host of hosts) {
      inventory.addHost(host.name, host.variables)
      for (const group of host.groups.filter((each) => each !== 'ungrouped')) {
        inventory.addGroup(group)
        inventory.addToGroup(host.name, group)
      }
    }
  },
})

/** A host that is stopped is there too, and is unreachable. A deploy must not pass over it in silence. */
export const stackSource = ({ stack, hosts }: StackLogins): HostSource =>
  sourceOf(
    hosts.map((host) => ({ ...host, variables: variablesOf(host) })),
    `stack ${stack.name}`,
  )
