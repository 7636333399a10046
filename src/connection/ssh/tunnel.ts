// `ssh -L`: a port of this machine that leads to an address as a host sees it.
import { once } from 'node:events'
import { createServer, type Server, type Socket } from 'node:net'
import { codeOf, MusterError, messageOf } from '../../core/errors.ts'
import type { Session } from './session.ts'

export interface Forward {
  readonly bind: string
  readonly localPort: number
  readonly host: string
  readonly port: number
}

const ADDRESS = String.raw`\[[\da-fA-F:.]+\]|\w[\w.-]*`
const FORM = new RegExp(String.raw`^(?:(${ADDRESS}|\*):)?(\d+):(${ADDRESS}):(\d+)$`)

/** A port alone is that port at both ends. */
export function readForward(written: string): Forward {
  const whole = /^\d+$/.test(written) ? `${written}:localhost:${written}` : written
  const [, bind = '127.0.0.1', localPort, host = '', port] = FORM.exec(whole) ?? []
  if (![localPort, port].every((each) => Number(each) >= 1 && Number(each) <= 65535)) {
    throw new MusterError(`-L ${written} is not a tunnel`, {
      hint: 'Write [ADDRESS:]PORT:HOST:PORT, as in 5432:db-1:5432, or just a port of the host itself.',
    })
  }
  const bare = (address: string) => address.replace(/^\[|\]$/g, '')
  return {
    bind: bind === '*' ? '0.0.0.0' : bare(bind),
    localPort: Number(localPort),
    host: bare(host),
    port: Number(port),
  }
}

export const forwardWords = ({ bind, localPort, host, port }: Forward): string[] => [
  '-L',
  `[${bind}]:${localPort}:[${host}]:${port}`,
]

/** Gives the function that closes them all. `say` is told of each tunnel, and of each connection that fails. */
export async function openTunnels(session: Session, forwards: readonly Forward[], say: (line: string) => void) {
  const servers: Server[] = []
  const sockets = new Set<Socket>()
  function close(): void {
    for (const server of servers) server.close()
    for (const socket of sockets) socket.destroy()
  }

  function relay(socket: Socket, { host, port }: Forward): void {
    sockets.add(socket)
    socket.on('error', () => {}).once('close', () => sockets.delete(socket))
    if (session.lost) return void socket.destroy()
    session.client.forwardOut('127.0.0.1', socket.remotePort ?? 0, host, port, (error, channel) => {
      if (error) {
        say(`The host cannot connect to ${host}:${port}: ${error.message.replace(/^.*open failure: /, '')}`)
        return void socket.destroy()
      }
      channel.on('error', () => socket.destroy()).once('close', () => socket.end())
      socket.pipe(channel).pipe(socket)
      const abandon = () => channel.resume().close()
      if (socket.destroyed) abandon()
      else socket.once('close', abandon)
    })
  }

  for (const forward of forwards) {
    const { bind, localPort, host, port } = forward
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => relay(socket, forward))
    servers.push(server)
    await once(server.listen(localPort, bind), 'listening').catch((error) => {
      close()
      const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error)
      throw new MusterError(`cannot listen on ${bind}:${localPort}: ${why}`, {
        hint: `Choose another port, as in -L ${(localPort % 10_000) + 20_000}:${host}:${port}.`,
      })
    })
  }
  for (const { bind, localPort, host, port } of forwards) say(`Forwarding ${bind}:${localPort} to ${host}:${port}.`)
  return close
}
