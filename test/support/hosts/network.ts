import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer, type Server, type Socket } from 'node:net'

export interface Endpoint {
  address: string
  port: number
}

/** Hands each connection over unread. */
export async function listen({ address, port }: Endpoint, accept: (socket: Socket) => void) {
  const server = createServer({ pauseOnConnect: true, noDelay: true, allowHalfOpen: true }, accept)
  await once(server.listen(port, address), 'listening')
  return { server, port: (server.address() as Endpoint).port }
}

/** Joins a connection to another endpoint, each way taking half of the round trip. */
export function relay(near: Socket, { address, port }: Endpoint, roundTripMs = 0) {
  const far = connect({ host: address, port, noDelay: true, allowHalfOpen: true })
  const later = (act: () => void) => setTimeout(act, roundTripMs / 2)
  for (const [from, to] of [
    [near, far],
    [far, near],
  ]) {
    from.on('error', () => to.destroy())
    if (roundTripMs === 0) from.pipe(to)
    else {
      from.on('data', (chunk) => later(() => to.write(chunk))).on('end', () => later(() => to.end()))
      from.resume()
    }
  }
}

// A socket stays in the network namespace that made it, whichever process holds it.
const HAND_BACK_A_LISTENER = `
const [address, port] = process.argv.slice(1)
const server = require('node:net').createServer().listen(port, address, () => process.send('', server, process.exit))
`

/** A server of this process that listens in the network namespace of another. */
export function listenInside(pid: string, { address, port }: Endpoint) {
  const command = [process.execPath, '-e', HAND_BACK_A_LISTENER, address, String(port)]
  const helper = spawn('nsenter', ['--target', pid, '--net', ...command], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  return new Promise<Server>((resolve, reject) => {
    helper.once('message', (_, server) => resolve(server as Server))
    helper.once('exit', (status) => status && reject(new Error(`Could not listen on ${address}:${port} in the host`)))
  })
}

export async function unusedPort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}
