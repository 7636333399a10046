import type { KnownInstances, Login } from '../core/instances.ts'
import { asNumber, type Variables } from '../core/value.ts'
import { CONNECTION_VARIABLES, type Setting } from '../engine/connection-variables.ts'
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
  const given = (setting: Setting) => CONNECTION_VARIABLES[setting].map((name) => variables.get(name))
  const text = (setting: Setting) => given(setting).find((value) => typeof value === 'string')
  return {
    host,
    address: text('host') ?? host,
    port: given('port').map(asNumber).find(Boolean),
    user: text('remote_user'),
    keyFile: text('private_key_file'),
    sshArguments: [],
  }
}
