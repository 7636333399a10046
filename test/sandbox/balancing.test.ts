import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { elbClient } from '../support/ec2.ts'
import { PATIENTLY } from '../support/patience.ts'
import { CERTIFICATE } from '../support/production.ts'
import { canRunSandbox, ME, runAs, sandboxForTest } from '../support/sandbox.ts'
import { outputOf } from '../support/tools/cache.ts'

// It is well while the file `well` is there. /slow answers once the file `go` is.
const SERVER = `
import http.server, os, sys, time
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == '/slow':
            open('asked', 'w')
            while not os.path.exists('go'): time.sleep(0.05)
        self.send_response(200 if self.path != '/up' or os.path.exists('well') else 500)
        self.end_headers()
        self.wfile.write(f"{sys.argv[1]} {self.headers['x-forwarded-proto']}".encode())
http.server.ThreadingHTTPServer(('', 8080), Handler).serve_forever()
`

const START =
  'test -e log || { touch well; setsid -f python3 server.py {{ inventory_hostname }} >log 2>&1 </dev/null; }'

async function balanced(count: number, balancer = {}) {
  const file = JSON.stringify({
    instances: { web: { count, health: { port: 8080, path: '/up' } } },
    load_balancer: { to: 'web:8080', ...balancer },
    plays: [{ hosts: 'web', tasks: [{ copy: 'src=server.py dest=server.py' }, { shell: START }] }],
  })
  const home = sandboxForTest({ 's.yml': file, 'server.py': SERVER })
  const muster = (command: string, ...more: string[]) => home.ok([command, 's.yml', '--sandbox', ...more])
  const url = /^URL: (.*)/m.exec((await muster('up')).stdout)[1]
  const get = async (path = '') => (await fetch(url + path)).text()
  return { home, muster, url, get }
}

describe.skipIf(!(await canRunSandbox()))('a load balancer in the sandbox', () => {
  test('sends requests to the healthy hosts in turn, and only for its user', async () => {
    const { muster, url, get } = await balanced(2)
    const four = async () => [await get(), await get(), await get(), await get()].sort()
    expect(await four()).toEqual(['web-1 http', 'web-1 http', 'web-2 http', 'web-2 http'])
    await muster('exec', 'web-1', '--', 'rm well')
    await expect.poll(four, PATIENTLY).toEqual(Array(4).fill('web-2 http'))
    await muster('exec', 'web-1', '--', 'touch well')
    await expect.poll(four, PATIENTLY).toContain('web-1 http')
    if (ME !== 'root') return
    const asStranger = runAs('an ordinary user', ['sh', '-c', `curl -s ${url} || echo refused`])
    expect(await outputOf('env', asStranger)).toBe('refused\n')
  })

  test('keeps a host until it has answered the request that is under way', async () => {
    const { home, muster, get } = await balanced(1)
    const old = /i-[\da-f]+/.exec((await muster('status')).stdout)[0]
    const slow = get('slow')
    await muster('exec', 'web-1', '--', 'until [ -e asked ]; do sleep 0.05; done')
    const roll = muster('up', '--recreate', 'web', '--yes')
    const elb = elbClient((await home.status()).endpoint, { accessKeyId: 'SANDBOX' })
    const [{ TargetGroupArn }] = (await elb.describeTargetGroups({})).TargetGroups
    const states = async () =>
      (await elb.describeTargetHealth({ TargetGroupArn })).TargetHealthDescriptions.map(
        ({ TargetHealth }) => TargetHealth.State,
      )
    await expect.poll(states, PATIENTLY).toEqual(['draining', 'healthy'])
    await muster('ssh', old, '--', 'touch go')
    expect(await slow).toBe('web-1 http')
    await roll
    expect(await states()).toEqual(['healthy'])
  })

  test('serves an HTTPS listener plainly, follows rules, and answers a task at its DNS name', async () => {
    const { home, url, get } = await balanced(1, { certificate: CERTIFICATE })
    expect(await get()).toBe('web-1 https')
    const { endpoint, urls } = await home.status()
    const [name, plain] = Object.entries(urls).find(([place]) => place.endsWith(':80'))
    expect((await fetch(`${plain}a?b`, { redirect: 'manual' })).headers.get('location')).toBe(`${url}a?b`)

    const elb = elbClient(endpoint, { accessKeyId: 'SANDBOX' })
    const [{ LoadBalancerArn }] = (await elb.describeLoadBalancers({})).LoadBalancers
    const { ListenerArn } = (await elb.describeListeners({ LoadBalancerArn })).Listeners.find(({ Port }) => Port === 80)
    await elb.createRule({
      ...{ ListenerArn, Priority: 1, Conditions: [{ Field: 'path-pattern', Values: ['/api/*.txt'] }] },
      Actions: [{ Type: 'fixed-response', FixedResponseConfig: { StatusCode: '200', MessageBody: 'fixed' } }],
    })
    const ask = (path: string) => ({
      uri: {
        url: `http://${name}/api/${path}`,
        return_content: true,
        follow_redirects: 'none',
        status_code: [200, 301],
      },
      register: path.replace('.', '_'),
    })
    const tasks = [ask('a.txt'), ask('atxt'), { debug: { msg: 'got {{ a_txt.content }} and {{ atxt.status }}' } }]
    writeFileSync(join(home.home, 'ask.yml'), JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]))
    expect((await home.ok(['run', 'ask.yml', '--sandbox'])).stdout).toContain('got fixed and 301')
  })
})
