import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

export { host } from './server.ts'

const key = (name: string) => readFileSync(new URL(`files/${name}.asc`, import.meta.url))

/** One key at a URL, and the other as a key server gives it. */
export async function prepare(host) {
  const server = createServer(({ url }, response) => {
    if (url === '/second.asc') response.end(key('second'))
    else if (/^\/pks\/lookup\?.*search=0x49EA8D63/.test(url)) response.end(key('first'))
    else response.writeHead(404).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  await host.reach(port)
  return { vars: { server: `http://127.0.0.1:${port}` }, stop: () => server.close() }
}
