import type { Dialer } from '../core/dialer.ts'
import type { Emit } from '../core/events.ts'
import type { Prompter } from '../core/prompt.ts'
import type { ConnectionSettings, Connections } from './connection.ts'
import { HostConnection } from './host-connection.ts'
import type { KnownInstances } from './known-instances.ts'
import { localLink } from './local.ts'
import type { SshNetwork } from './ssh/network.ts'

export interface ConnectionsOptions {
  readonly dialer: Dialer
  readonly instances: KnownInstances
  readonly emit: Emit
  /** Stops every command and closes every link. */
  readonly signal: AbortSignal
  /** Asked for the passphrase of an encrypted key. */
  readonly prompter?: Prompter | undefined
}

function keyOf(settings: ConnectionSettings): string {
  const { transport, localFolder, host, address, port, user, keyFile, password, sshArguments } = settings
  if (transport === 'local') return localFolder
  const { timeoutSeconds, hostKeyChecking } = settings
  return JSON.stringify([
    transport,
    host,
    address,
    port,
    user,
    keyFile,
    password,
    sshArguments,
    timeoutSeconds,
    hostKeyChecking,
    settings.jump && keyOf(settings.jump),
  ])
}

/** Until a drifted instance is replaced, the key that it was launched with may be the only one that it takes. */
function withFormerKey(given: ConnectionSettings, instances: KnownInstances): ConnectionSettings {
  const settings = given.jump ? { ...given, jump: withFormerKey(given.jump, instances) } : given
  const former = instances.at(settings.address)?.formerKeyFile
  if (former === undefined || former === settings.keyFile) return settings
  return { ...settings, sshArguments: [...settings.sshArguments, '-i', former] }
}

export function createConnections(options: ConnectionsOptions): Connections {
  const { instances, emit, signal } = options
  const connections = new Map<string, HostConnection>()
  let network: Promise<SshNetwork> | undefined
  const ssh = () => (network ??= import('./ssh/network.ts').then(({ SshNetwork }) => new SshNetwork(options)))

  function create(settings: ConnectionSettings): HostConnection {
    const local = settings.transport === 'local'
    return new HostConnection(settings, {
      emit,
      signal,
      instance: () => (local ? undefined : instances.at(settings.address)),
      connect: async (attempt) => (local ? localLink(settings.localFolder) : (await ssh()).connect(settings, attempt)),
    })
  }

  return {
    get(given) {
      const settings = withFormerKey(given, instances)
      const key = keyOf(settings)
      const connection = connections.get(key) ?? create(settings)
      connections.set(key, connection)
      return connection
    },
    async close() {
      await Promise.all([...connections.values()].map((connection) => connection.close()))
      await (await network)?.close()
    },
  }
}
