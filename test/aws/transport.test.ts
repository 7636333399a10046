// AWS behind TLS and a proxy. Both are on loopback, and the proxy leads every name to the one server.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer, request as forward } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { connect } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { folder } from '../support/cli.ts'
import { play, project } from '../support/stack.ts'
import { hasProgram } from '../support/tools.ts'

async function listening(server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return server.address().port
}

async function behindProxy(password?: string) {
  const stack = await project({ 'site.yml': play({ aws_az_info: {} }) })
  const [bundle, key] = ['ca.pem', 'key.pem'].map((name) => join(stack.cwd, name))
  const names = 'subjectAltName=DNS:localhost,DNS:*.muster.invalid'
  const options = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1 -addext'
  execFileSync('openssl', [...options.split(' '), names, '-keyout', key, '-out', bundle], { stdio: 'ignore' })
  const roleCredentials = {
    accessKeyId: 'sso',
    secretAccessKey: 'sso-secret',
    sessionToken: 'sso-token',
    expiration: Date.now() + 3600_000,
  }
  const port = await listening(
    createSecureServer({ cert: readFileSync(bundle), key: readFileSync(key) }, (request, response) => {
      const { url, method, headers } = request
      if (url.startsWith('/federation')) return response.end(JSON.stringify({ roleCredentials }))
      request.pipe(
        forward(stack.ec2.endpoint, { method, headers }, (reply) => reply.pipe(response.writeHead(reply.statusCode))),
      )
    }),
  )
  const tunnels = []
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    socket.on('error', () => {})
    if (password && headers['proxy-authorization'] !== `Basic ${btoa(`me:${password}`)}`) {
      return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
    }
    tunnels.push(url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket)
  })
  const proxyAt = `127.0.0.1:${await listening(proxy)}`
  const proxied = {
    AWS_ENDPOINT_URL: 'https://ec2.muster.invalid',
    HTTPS_PROXY: `http://${proxyAt}`,
    AWS_CA_BUNDLE: bundle,
  }
  return { ...stack, bundle, tunnels, proxyAt, proxied, direct: { AWS_ENDPOINT_URL: `https://localhost:${port}` } }
}

describe.skipIf(!(await hasProgram('openssl')))('calls to AWS', () => {
  test('go through HTTPS_PROXY, unless NO_PROXY names the host', async () => {
    const { ok, tunnels, proxied, direct } = await behindProxy()
    await ok('run site.yml', { env: { ...proxied, NO_PROXY: 'uster.invalid,.example.com' } })
    expect(tunnels).toEqual(['ec2.muster.invalid:443'])
    for (const NO_PROXY of ['example.com, localhost', '*'])
      await ok('run site.yml', { env: { ...proxied, ...direct, NO_PROXY } })
    expect(tunnels).toHaveLength(1)
  })

  test("name a proxy's refusal, and never its password", async () => {
    const { ok, run, proxied, proxyAt } = await behindProxy('right one')
    await ok('run site.yml', { env: { ...proxied, HTTPS_PROXY: `http://me:right%20one@${proxyAt}` } })
    const { output } = await run('run site.yml', { env: { ...proxied, HTTPS_PROXY: `me:hunter22@${proxyAt}` } })
    expect(output).toContain(`the proxy ${proxyAt} answered 407`)
    expect(output).not.toContain('hunter22')
  })

  test("trust a profile's ca_bundle, and name AWS_CA_BUNDLE where there is none", async () => {
    const { ok, run, bundle, direct } = await behindProxy()
    expect((await run('run site.yml', { env: direct })).output).toMatch(/self.signed certificate.*AWS_CA_BUNDLE/s)
    const config = join(folder({ config: `[default]\nca_bundle = ${bundle}\n` }), 'config')
    await ok('run site.yml', { env: { ...direct, AWS_CONFIG_FILE: config } })
  })

  test("take the same way when they fetch an SSO profile's credentials", async () => {
    const { ok, tunnels, proxied } = await behindProxy()
    const start = 'https://start.muster.invalid'
    const HOME = folder({
      config: `[default]\nsso_start_url = ${start}\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = admin\n`,
      [`.aws/sso/cache/${createHash('sha1').update(start).digest('hex')}.json`]: JSON.stringify({
        accessToken: 'token',
        expiresAt: new Date(Date.now() + 3600_000),
      }),
    })
    const sso = { HOME, AWS_CONFIG_FILE: join(HOME, 'config'), AWS_ENDPOINT_URL_SSO: 'https://sso.muster.invalid' }
    await ok('run site.yml', { env: { ...proxied, ...sso, AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' } })
    expect(tunnels).toEqual(['sso.muster.invalid:443', 'ec2.muster.invalid:443'])
  })
})
