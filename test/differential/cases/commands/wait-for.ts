import { once } from 'node:events'
import { createServer } from 'node:net'
import type { TestHost } from '../../../support/hosts.ts'

/** A server at `greeter` that sends its greeting in two pieces, and keeps the connection open. */
export async function prepare(host: TestHost) {
  const server = createServer((socket) => {
    socket
      .on('error', () => {})
      .resume()
      .write('hello ')
    setTimeout(() => socket.write('version 42\n'), 100)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await host.reach(port)
  return { vars: { greeter: port }, stop: () => server.close() }
}
