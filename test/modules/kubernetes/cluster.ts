// A real kube-apiserver and etcd on loopback ports.
import { execFile, spawn } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:https'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { vi } from 'vitest'
import { folder } from '../../support/cli.ts'
import { unusedPort } from '../../support/hosts/network.ts'
import type { Programs } from '../../support/tools.ts'

export const ADMIN_TOKEN = 'admin-token-for-tests'

export async function startCluster(programs: Programs) {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const cwd = folder({
    'accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }),
    'tokens.csv': `${ADMIN_TOKEN},admin,1,system:masters\n`,
  })
  const selfSigned = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout client.key -out client.crt'
  const subject = ['-subj', '/O=system:masters/CN=holder']
  await promisify(execFile)(programs.path('openssl'), ['req', ...selfSigned.split(' '), ...subject], { cwd })

  const [clients, peers] = [`http://127.0.0.1:${await unusedPort()}`, `http://127.0.0.1:${await unusedPort()}`]
  const port = await unusedPort()
  const start = (name, flags) => spawn(programs.path(name), flags.split(/\s+/), { cwd, stdio: 'ignore' })
  const servers = [
    start(
      'etcd',
      `--data-dir etcd --unsafe-no-fsync --listen-client-urls ${clients} --advertise-client-urls ${clients}
      --listen-peer-urls ${peers} --initial-advertise-peer-urls ${peers} --initial-cluster default=${peers}`,
    ),
    start(
      'kube-apiserver',
      `--etcd-servers ${clients} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port ${port}
      --endpoint-reconciler-type none --cert-dir . --token-auth-file tokens.csv --client-ca-file client.crt
      --authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/24 --service-account-issuer https://localhost
      --service-account-key-file accounts.key --service-account-signing-key-file accounts.key`,
    ),
  ]
  const exits = servers.map((server) => once(server, 'exit'))
  async function stop() {
    for (const server of servers) server.kill('SIGKILL')
    await Promise.all(exits)
  }

  const server = `https://127.0.0.1:${port}`
  const authority = join(cwd, 'apiserver.crt')
  async function call(method: string, path: string, body?: unknown) {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` }
    const sent = request(server + path, { method, headers, ca: readFileSync(authority) }).end(JSON.stringify(body))
    const [response] = await once(sent, 'response')
    const said = await text(response)
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${said}`)
  }
  await vi
    .waitFor(() => call('GET', '/readyz'), { timeout: 200_000, interval: 200 })
    .catch(async (error) => {
      await stop()
      throw error
    })

  return {
    server,
    authority,
    clientCertificate: join(cwd, 'client.crt'),
    clientKey: join(cwd, 'client.key'),
    create: (path: string, object: unknown) => call('POST', path, object),
    kubeconfig: (user: unknown = { token: ADMIN_TOKEN }, cluster: object = { 'certificate-authority': authority }) => ({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      clusters: [{ name: 'test', cluster: { server, ...cluster } }],
      users: [{ name: 'test', user }],
    }),
    stop,
  }
}
