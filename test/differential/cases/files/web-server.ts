import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import type { TestHost } from '../../../support/hosts.ts'

const FILE = 'the file\n'
const hash = (algorithm: string, ...parts: string[]) => createHash(algorithm).update(parts.join(':')).digest('hex')

function digestIsRight(header = '', method: string) {
  const given = Object.fromEntries([...header.matchAll(/(\w+)="?([^",]*)/g)].map(([, name, value]) => [name, value]))
  const [user, request] = [hash('md5', 'ada', 'test', 'lovelace'), hash('md5', method, '/digest')]
  return given.response === hash('md5', user, 'n0nce', given.nc, given.cnonce, 'auth', request)
}

async function answer(request): Promise<[number, Record<string, string | string[]>, (string | Buffer)?]> {
  const { url, method, headers } = request
  const body = await text(request)
  const [, route, rest] = url.split(/[/?]/)
  const echo = {
    method,
    url,
    body,
    type: headers['content-type'],
    token: headers['x-token'],
    agent: headers['user-agent'],
  }
  switch (route) {
    case 'echo':
      return [200, { 'content-type': 'application/json' }, JSON.stringify({ ...echo, cookie: headers.cookie })]
    case 'file.txt':
      return headers['if-modified-since'] ? [304, {}] : [200, {}, FILE]
    case 'named':
      return [200, { 'content-disposition': 'attachment; filename="../report.txt"' }, FILE]
    case 'sums':
      return [200, {}, `${'0'.repeat(64)}  other.txt\n${hash('sha256', FILE)} *file.txt\n`]
    case 'redirect':
      return [Number(rest), { location: '/echo', 'set-cookie': ['a=1; Path=/', 'b=2; Path=/'] }, '']
    case 'gzip':
      return [200, { 'content-encoding': 'gzip' }, gzipSync(FILE)]
    case 'basic':
      return headers.authorization === `Basic ${btoa('ada:lovelace')}`
        ? [200, {}, FILE]
        : [401, { 'www-authenticate': 'Basic realm="test"' }, '']
    case 'digest':
      return digestIsRight(headers.authorization, method)
        ? [200, {}, FILE]
        : [401, { 'www-authenticate': 'Digest realm="test", nonce="n0nce", qop="auth"' }, '']
    default:
      return [404, { 'content-type': 'application/json' }, '{"error": "not here"}']
  }
}

async function serve(request, response) {
  const [status, headers, body] = await answer(request)
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) }
  response.writeHead(status, { ...headers, ...length, connection: 'close' }).end(body)
}

const CERTIFICATE = `cd /etc/ssl; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test \
  -addext subjectAltName=IP:127.0.0.1 -keyout test.key -out test.pem; cat test.key test.pem`

/** A server at `web`, and at `secure` with a certificate that the host has as /etc/ssl/test.pem. */
export async function prepare(host: TestHost) {
  const pem = await host.run(CERTIFICATE)
  const servers = [createServer(serve), createSecureServer({ key: pem, cert: pem }, serve)]
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')))
  const ports = servers.map((server) => server.address().port)
  for (const port of ports) await host.reach(port)
  return {
    vars: { web: `http://127.0.0.1:${ports[0]}`, secure: `https://127.0.0.1:${ports[1]}` },
    stop: () => servers.map((server) => server.close()),
  }
}
