// The controller and its "internet" are two network namespaces of the test's own, with a wire between them.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { muster } from '../support/cli.ts'
import { canRunSandbox, type Home, homeOf } from '../support/sandbox.ts'
import { outputOf, SYSTEM_PATH } from '../support/tools/cache.ts'
import { hasProgram } from '../support/tools.ts'

const [WORLD, LINK_LOCAL, OWN, IDLE] = ['198.51.100.7', '169.254.77.7', '198.51.100.1', '203.0.113.1']

/** Holds a network namespace, and answers on its port 80 with the request's path. */
async function startPlace(name: string) {
  const server = `require('node:http').createServer((request, response) => {
    console.log(request.url)
    response.end('${name} ' + request.url)
  }).listen(80, () => console.log('up'))
  process.stdin.on('end', process.exit).resume()`
  const holder = spawn('unshare', ['--net', process.execPath, '-e', server])
  await once(holder.stdout, 'data')
  const place = { holder, heard: '', prefix: ['nsenter', '--net', '--target', `${holder.pid}`] }
  holder.stdout.on('data', (text) => (place.heard += text))
  return place
}

const able = (await canRunSandbox('root')) && (await hasProgram('ip')) && (await hasProgram('curl'))

describe.skipIf(!able)('the internet in the sandbox', () => {
  let [controller, world] = []
  let home: Home
  const onMachine = async (command: string) =>
    (await home.ok(['exec', 's.yml', '--sandbox', 'web-1', '--', `${command} || :`])).stdout
  const PROXIED = 'curl -sS --noproxy "" -x http://169.254.0.1:3128'

  beforeAll(async () => {
    ;[controller, world] = await Promise.all([startPlace('controller'), startPlace('world')])
    const ip = ({ prefix: [program, ...args] }, ...commands: string[]) =>
      outputOf(program, [...args, 'sh', '-ec', commands.map((each) => `ip ${each}`).join('\n')], { PATH: SYSTEM_PATH })
    await ip(
      controller,
      ...[`link add out type veth peer name in netns ${world.holder.pid}`, 'link add idle type veth peer name spare'],
      ...[
        `address add ${OWN}/24 dev out`,
        `address add ${IDLE}/24 dev idle`,
        'link set lo up',
        'link set out up',
        'link set idle up',
      ],
      `route add default via ${WORLD}`,
    )
    await ip(world, `address add ${WORLD}/24 dev in`, `address add ${LINK_LOCAL}/32 dev in`, 'link set in up')
    home = homeOf('root', { 's.yml': 'instances: {web: {count: 2}}' }, controller.prefix)
    await home.ok(['up', 's.yml', '--sandbox'])
  })

  afterAll(async () => {
    await home?.remove()
    for (const place of [controller, world]) place?.holder.kill()
  })

  test('is off until it is asked for, and then serves logins and sudo, plainly and through tunnels', async () => {
    expect(await onMachine(`${PROXIED} http://${WORLD}/early`)).toContain('no internet without --internet')
    expect(world.heard).toBe('')
    expect((await home.ok(['sandbox', 'start', '--internet'])).stdout).toContain('Internet   yes')
    expect(
      await onMachine(`curl -s 'http://${WORLD}/a%2bb?c'; sudo curl -s --proxytunnel http://${WORLD}/d`),
    ).toContain('world /a%2bb?cworld /d')
  })

  test('never leads to the controller or to a link-local address', async () => {
    await home.ok(['up', 's.yml', '--sandbox', '--internet'])
    const hosts = [
      OWN,
      IDLE,
      LINK_LOCAL,
      '127.0.0.1',
      'localhost',
      '0.0.0.0',
      '2130706433',
      '[::1]',
      '[::]',
      `[::ffff:${OWN}]`,
      `[::ffff:${LINK_LOCAL}]`,
    ]
    for (const host of [OWN, IDLE, LINK_LOCAL]) {
      expect((await home.run(['curl', '-s', `http://${host}/reachable`])).stdout).toContain('/reachable')
    }
    const tries = hosts.flatMap((host) =>
      ['', '--proxytunnel'].map((how) => `${PROXIED} ${how} -g 'http://${host}/forbidden'`),
    )
    const direct = [WORLD, OWN, '169.254.0.1'].map((host) => `curl -s --noproxy '*' http://${host}/forbidden`)
    expect(await onMachine([...tries, ...direct].join('; '))).toContain(`The sandbox never leads to ${OWN}`)
    expect(controller.heard + world.heard).not.toContain('forbidden')
  })

  test('refuses a kind of proxy that it cannot follow, without showing its password', async () => {
    const { exit, output } = await home.muster(['sandbox', 'start', '--internet'], {
      https_proxy: `socks5://me:hush@${WORLD}`,
    })
    expect([exit, output.includes('a socks5 proxy'), output.includes('hush')]).toEqual([1, true, false])
  })

  test("follows the controller's own proxy, but for what no_proxy names", async () => {
    await home.ok(['sandbox', 'start', '--internet'], { http_proxy: 'http://127.0.0.1', no_proxy: WORLD })
    expect(await onMachine(`curl -s http://198.51.100.8/a http://${WORLD}/b`)).toContain(
      'controller http://198.51.100.8/aworld /b',
    )
    expect(await onMachine(`curl -s http://${OWN}/c`)).toContain('never leads to')
  })

  test("leads to a machine's neighbours by their own network", async () => {
    const server = 'setsid -f python3 -m http.server 7000 >/dev/null 2>&1 </dev/null; hostname -i'
    const [address] = /[\d.]{7,}/.exec((await home.ok(['exec', 's.yml', '--sandbox', 'web-2', '--', server])).stdout)
    await onMachine(`echo ${address} neighbour | sudo tee -a /etc/hosts`)
    expect(await onMachine(`${PROXIED} -f --retry 9 http://neighbour:7000/`)).toContain('Directory listing')
  })
})

test.each([
  ['run site.yml --internet', '--sandbox'],
  ['sandbox start --api-only --internet', '--api-only'],
])('%s is refused', async (command, flag) => {
  const { exit, output } = await muster(command.split(' '))
  expect([exit, output]).toEqual([1, expect.stringContaining(flag)])
})
