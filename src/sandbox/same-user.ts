// A loopback port is open to every local user, and whoever launches an instance can run code in it.
import { readFileSync } from 'node:fs'
import type { IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { endianness } from 'node:os'

const ESTABLISHED = '01'
const verdicts = new WeakMap<Socket, boolean>()

/** An endpoint as /proc/net/tcp writes it. */
function kernelForm(address = '', port = 0): string {
  const bytes = Buffer.from(address.split('.').map(Number))
  if (endianness() === 'LE') bytes.reverse()
  return `${bytes.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase()
}

function userOfPeer(socket: Socket): number | undefined {
  const ends = `${kernelForm(socket.remoteAddress, socket.remotePort)} ${kernelForm(socket.localAddress, socket.localPort)}`
  // Only an open socket counts: the kernel lists a closed one as root's.
  const isPeer = (row: string) => row.includes(` ${ends} ${ESTABLISHED} `)
  // The table is not a snapshot, and can skip a row while other sockets come and go.
  for (let attempt = 0; attempt < 3; attempt++) {
    const row = readFileSync('/proc/net/tcp', 'latin1').split('\n').find(isPeer)
    if (row) return Number(row.trim().split(/\s+/)[7])
  }
  return undefined
}

/** Under sudo, the browser is still that of the user who typed it. */
export function isUsersOwn(socket: Socket): boolean {
  const user = userOfPeer(socket)
  return user === process.getuid?.() || user === Number(process.env.SUDO_UID || Number.NaN)
}

/** True for a program of the user who started the sandbox, unless it is a browser acting for a web page. */
export function comesFromThisUser({ socket, headers }: IncomingMessage): boolean {
  if (headers.origin !== undefined || headers['sec-fetch-site'] !== undefined) return false
  // Elsewhere there are no machines to protect.
  if (process.platform !== 'linux') return true
  const verdict = verdicts.get(socket) ?? userOfPeer(socket) === process.getuid?.()
  verdicts.set(socket, verdict)
  return verdict
}
