import type { KnownInstances, Login } from '../core/instances.ts'
import { asNumber, type Variables } from '../core/value.ts'
import type { Inventory } from '../inventory/inventory.ts'
import type { StateFolder } from './state.ts'

/** Keeps each instance's groups for `muster ssh` and the like, and a login for those that no play connected to. */
export function rememberHosts(
  state: StateFolder,
  known: KnownInstances,
  inventory: Inventory,
  playFolder: string,
): void {
  const groupsById = new Map<string, Set<string>>()
  for (const host of inventory.hosts()) {
    const login = declaredLogin(host, inventory.variablesOf(host, playFolder))
    const id = known.at(login.address)?.id
    if (id === undefined) continue
    const groups = new Set([...(groupsById.get(id) ?? []), ...inventory.groupsOf(host)])
    groupsById.set(id, groups)
    state.noteHost(id, { groups: [...groups], ...(state.host(id).reached ? {} : { login }) })
  }
}

function declaredLogin(host: string, variables: Variables): Login {
  const text = (...names: string[]) =>
    names.map((name) => variables.get(name)).find((value) => typeof value === 'string')
  return {
    host,
    address: text('ansible_host', 'ansible_ssh_host') ?? host,
    port: asNumber(variables.get('ansible_port') ?? variables.get('ansible_ssh_port')),
    user: text('ansible_user', 'ansible_ssh_user'),
    keyFile: text('ansible_ssh_private_key_file', 'ansible_private_key_file'),
    sshArguments: [],
  }
}
