// A machine's SSH server. It runs outside the machine, so the real machine needs no sshd.
import { generateKeyPairSync } from 'node:crypto'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import ssh2, { type AuthContext, type Connection, type PublicKeyAuthContext } from 'ssh2'
import type { Account } from '../machine/accounts.ts'
import type { Machine } from '../machine/machine.ts'
import { serveSession } from './session.ts'

export interface SshServer {
  /** Serves one connection, which comes from the given address. */
  accept(stream: Duplex, from: string): void
  dropConnections(): void
}

/** Opens a forwarded connection, as to a host behind a bastion, and gives what takes the near end. */
export type Forward = (host: string, port: number) => Promise<(near: Duplex) => void>

export function createSshServer(machine: Machine, forward: Forward): SshServer {
  // ssh2's own ed25519 generator makes an unreadable key now and then.
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const hostKeys = [privateKey.export({ type: 'sec1', format: 'pem' })]
  const open = new Set<Duplex>()
  return {
    accept(stream, from) {
      open.add(stream)
      stream.on('close', () => open.delete(stream)).on('end', () => stream.end())
      const serve = (client: Connection) =>
        serveClient(client, machine, forward, `${from} 0 ${machine.privateAddress} 22`)
      // Playbooks wait for a banner that says OpenSSH.
      new ssh2.Server({ hostKeys, ident: 'OpenSSH_9.2 muster-sandbox' }, serve).injectSocket(stream as Socket)
    },
    dropConnections() {
      for (const stream of open) stream.end().destroy()
    },
  }
}

function holdsAuthorizedKey({ key, blob, signature, hashAlgo }: PublicKeyAuthContext, account: Account): boolean {
  // A line that starts with options is passed over: they are limits, which this server could not keep.
  const offered = account.authorizedKeys.find((line) => line.trim().split(/\s+/)[1] === key.data.toString('base64'))
  const parsed = offered === undefined ? undefined : ssh2.utils.parseKey(offered.trim())
  if (!parsed || parsed instanceof Error) return false
  // With no signature the client only asks whether the key would do.
  return !signature || (blob !== undefined && parsed.verify(blob, signature, hashAlgo) === true)
}

function serveClient(client: Connection, machine: Machine, forward: Forward, sshConnection: string): void {
  let loggedIn: Account | undefined

  async function authenticate(context: AuthContext): Promise<void> {
    if (context.method !== 'publickey') return context.reject(['publickey'])
    const account = await machine.account(context.username)
    if (!account || !holdsAuthorizedKey(context, account)) return context.reject(['publickey'])
    if (context.signature) loggedIn = account
    context.accept()
  }

  client.on('error', () => client.end())
  client.on('authentication', (context) => void authenticate(context).catch(() => client.end()))
  client.on('session', (accept, reject) =>
    loggedIn ? serveSession(accept(), machine, loggedIn, sshConnection) : reject(),
  )
  client.on('tcpip', (accept, reject, { destIP, destPort }) => {
    forward(destIP, destPort)
      .then((take) => take(accept()), reject)
      .catch(() => client.end())
  })
}
