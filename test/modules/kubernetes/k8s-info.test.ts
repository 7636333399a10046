import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { directDialer } from '../../../src/core/dialer.ts'
import { toDict, toJson } from '../../../src/core/value.ts'
import { k8sInfo } from '../../../src/modules/kubernetes/k8s-info.ts'
import { connector } from '../../connection/support.ts'
import { folder, muster, recap } from '../../support/cli.ts'
import { canStartHosts, startHosts } from '../../support/hosts.ts'
import { condaPrograms, unlessUnavailable } from '../../support/tools.ts'
import { ADMIN_TOKEN, startCluster } from './cluster.ts'

const programs = await unlessUnavailable('kube-apiserver', () => condaPrograms('etcd', 'kubernetes-server=1.34'))
const hostsAvailable = await canStartHosts()

describe.skipIf(!programs)('k8s_info on a real kube-apiserver', () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>
  beforeAll(async () => {
    cluster = await startCluster(programs)
    const ready = { conditions: [{ type: 'Ready', status: 'True' }] }
    await cluster.create('/api/v1/nodes', {
      metadata: { name: 'h2', labels: { pool: 'gpu', 'a.b/c': 'd' } },
      status: ready,
    })
    await cluster.create('/api/v1/nodes', { metadata: { name: 'h3' } })
    await cluster.create('/api/v1/namespaces', { metadata: { name: 'many' } })
  })
  afterAll(() => cluster?.stop())

  async function info(args, { files = {}, environment = {}, transport = 'local', dialer = directDialer } = {}) {
    const localFolder = folder(files)
    if ('bin/token' in files) chmodSync(join(localFolder, 'bin/token'), 0o755)
    const connection = connector().connect({ transport, localFolder })
    const { signal } = new AbortController()
    const task = {
      connection,
      shell: connection.shell(),
      environment: new Map(Object.entries(environment)),
      dialer,
      signal,
    }
    const { fields } = await k8sInfo.run(toDict({ kubeconfig: cluster.kubeconfig(), kind: 'Node', ...args }), task)
    return toJson(toDict(fields))
  }
  const names = async (args, options?) => (await info(args, options)).resources.map(({ metadata }) => metadata.name)
  const NODES = ['h2', 'h3']

  test("expands a variable in the kubeconfig's path", async () => {
    const files = { 'conf/kube': JSON.stringify(cluster.kubeconfig()) }
    expect(await names({ kubeconfig: '$PLACE/kube' }, { files, environment: { PLACE: 'conf' } })).toEqual(NODES)
  })

  test('selects by kind, name, labels and fields', async () => {
    expect(await info({ name: 'h3' })).toMatchObject({ changed: false, api_found: true, resources: [{ kind: 'Node' }] })
    expect(await info({ label_selectors: ['pool in (gpu,cpu)'] })).toMatchObject({
      resources: [{ kind: 'Node', apiVersion: 'v1', metadata: { name: 'h2' } }],
    })
    expect(await names({ kind: 'nodes', field_selectors: ['metadata.name!=h2'] })).toEqual(['h3'])

    expect(await info({ name: 'absent' })).toMatchObject({ api_found: true, resources: [] })
    expect(await info({ kind: 'Gadget' })).toMatchObject({ api_found: false, resources: [] })
    await expect(info({ label_selectors: ['=='] })).rejects.toThrow('answered 400')
  })

  test('finds kinds of other groups, by their version alone too', async () => {
    for (const api_version of ['rbac.authorization.k8s.io/v1', 'v1']) {
      expect(await names({ api_version, kind: 'ClusterRole', name: 'view' })).toEqual(['view'])
    }
  })

  test('reads every page of a namespace', async () => {
    const wanted = Array.from({ length: 510 }, (_, index) => `map-${1000 + index}`)
    await pLimit(8).map(wanted, (name) => cluster.create('/api/v1/namespaces/many/configmaps', { metadata: { name } }))
    expect(await names({ kind: 'ConfigMap', namespace: 'many' })).toEqual(wanted)
  })

  test('leaves out hidden fields', async () => {
    const hidden_fields = ['metadata.managedFields', 'metadata.labels[a.b/c]', 'status.conditions[0].status']
    const [{ metadata, status }] = (await info({ name: 'h2', hidden_fields })).resources
    expect([metadata.managedFields, metadata.labels]).toEqual([undefined, { pool: 'gpu' }])
    expect([status.conditions[0].type, status.conditions[0].status]).toEqual(['Ready', undefined])
  })

  test('waits for an object, and for a condition', async () => {
    let requests = 0
    const late = { metadata: { name: 'late' } }
    const dial = async (...args) => {
      if (++requests === 3) await cluster.create('/api/v1/namespaces', late)
      return directDialer.dial(...args)
    }
    expect(await names({ kind: 'Namespace', name: 'late', wait: true }, { dialer: { dial } })).toEqual(['late'])
    const wait = { wait: true, wait_timeout: 1, wait_condition: { type: 'Ready' } }
    expect(await names({ name: 'h2', ...wait })).toEqual(['h2'])
    await expect(info({ name: 'h3', ...wait })).rejects.toThrow('Node h3 was still not ready after 1 s')
  })

  test('logs in with a client certificate, in place or beside the kubeconfig', async () => {
    const user = { 'client-certificate-data': readFileSync(cluster.clientCertificate, 'base64'), 'client-key': 'key' }
    const files = {
      'kube/config': JSON.stringify(cluster.kubeconfig(user)),
      'kube/key': readFileSync(cluster.clientKey),
    }
    expect(
      await names({ kubeconfig: undefined }, { files, environment: { KUBECONFIG: 'absent:kube/config' } }),
    ).toEqual(NODES)
  })

  test('logs in with an exec plugin', async () => {
    const plugin = `#!/bin/sh
      case $KUBERNETES_EXEC_INFO in *ExecCredential*) ;; *) exit 9 ;; esac
      [ "$1" = 'get token; ' ] || { echo 'session expired' >&2; exit 1; }
      echo '{"kind": "ExecCredential", "status": {"token": "'$TOKEN'"}}'`
    const using = (argument) => {
      const exec = { command: 'bin/token', args: [argument], env: [{ name: 'TOKEN', value: ADMIN_TOKEN }] }
      return names({ kubeconfig: cluster.kubeconfig({ exec }) }, { files: { 'bin/token': plugin } })
    }
    expect(await using('get token; ')).toEqual(NODES)
    await expect(using('other')).rejects.toThrow('ended with status 1: session expired')
  })

  test('logs in with parameters alone, and impersonates', async () => {
    const direct = { kubeconfig: undefined, host: cluster.server, api_key: ADMIN_TOKEN, ca_cert: cluster.authority }
    expect(await names(direct)).toEqual(NODES)
    await expect(info({ ...direct, impersonate_user: 'guest' })).rejects.toThrow('User "guest" cannot list')
  })

  test("checks the server's certificate unless told not to", async () => {
    const kubeconfig = cluster.kubeconfig(undefined, {})
    await expect(info({ kubeconfig })).rejects.toThrow('self-signed certificate')
    expect(await names({ kubeconfig, verify_ssl: false })).toEqual(NODES)
  })

  test.each([
    [{ api_key: 'wrong' }, 'answered 401'],
    [{ context: 'prod' }, 'the kubeconfig has no context "prod"'],
    [{ kubeconfig: 'absent' }, 'the kubeconfig absent does not exist'],
    [{ kubeconfig: 'broken' }, /^the kubeconfig broken is not valid YAML$/],
    [{ host: 'https://127.0.0.1:1' }, 'cannot reach the Kubernetes API at https://127.0.0.1:1'],
  ])('%j fails clearly', async (args, message) => {
    await expect(info(args, { files: { broken: 'token: "hush' } })).rejects.toThrow(message)
  })

  test('is refused on another host, rather than run here', async () => {
    await expect(info({}, { transport: 'ssh' })).rejects.toThrow('runs only on the controller')
  })

  test.skipIf(!hostsAvailable)('nodes become hosts, reached through a jump host', async ({ onTestFinished }) => {
    const fleet = await startHosts(3, { python: false })
    onTestFinished(fleet.stop)
    const [jump, ...nodes] = fleet.hosts
    for (const { port, address } of nodes) await jump.reach(port, address)
    const sections = fleet.hosts.map(
      ({ name, address, port }) => `Host ${name} ${name}.*\nHostName ${address}\nPort ${port}`,
    )
    const cwd = folder({
      kubeconfig: JSON.stringify(cluster.kubeconfig(undefined, {})),
      ssh_config: `${sections.join('\n')}\nHost *.nodes.test\nProxyJump h1
        Host *\nUser ${fleet.user}\nIdentityFile ${fleet.keyFile}\nUserKnownHostsFile ${fleet.knownHosts}`,
    })
    const playbook = join(import.meta.dirname, 'nodes-to-hosts.yml')
    const { exit, output } = await muster([
      'run',
      playbook,
      '-e',
      `kubeconfig=${cwd}/kubeconfig ssh_config=${cwd}/ssh_config`,
    ])
    expect(exit, output).toBe(0)
    expect(recap(output)).toMatchObject({ 'h2.nodes.test': { ok: 2 }, 'h3.nodes.test': { ok: 2 } })
    expect(jump.connections()).toBe(1)
  })
})
