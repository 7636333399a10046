import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { mayAdmit } from '../../src/aws/ec2/admission.ts'
import { parseKeyLine } from '../../src/modules/host/system/accounts/key-line.ts'
import { withTeamKeys } from '../../src/modules/host/system/team-keys.ts'
import { folder, muster } from '../support/cli.ts'
import { tagsOf } from '../support/ec2.ts'
import { eventsIn, launch, play, project, publicKey, stackFile, writes } from '../support/stack.ts'

const elsewhere = () => ({ env: { HOME: folder() } })

test('what a tag says can become neither an option, nor a command, nor a line of an inventory', async () => {
  const { ok, ec2, ids } = await project({ 's.yml': stackFile({ web: {} }) })
  await ok('up s.yml')
  const Tags = Object.entries({
    'muster:host':
      'name=a%0Ab%20ansible_connection=local user=-oProxyCommand=evil via=-oProxyCommand=evil jump=-oProxyCommand=evil port=22;evil',
    'muster:groups': 'web x]%0Aevil%20ansible_connection=local%0A[y',
    'muster:host-key': 'ssh-ed25519 SHA256:";evil;"',
  }).map(([Key, Value]) => ({ Key, Value }))
  await ec2.client.createTags({ Resources: await ids(), Tags })
  for (const format of ['ini', 'json', 'ssh-config']) {
    const { stdout } = await ok(`inventory --stack s --format ${format}`, elsewhere())
    expect(stdout).toContain((await ids())[0])
    expect(stdout).not.toMatch(/evil|ansible_connection/)
  }
})

test('from another machine, a host behind a jump host goes by its private address', async () => {
  const { ok, named } = await project({ 's.yml': stackFile({ gate: {}, web: { via: 'gate' } }) })
  await ok('up s.yml')
  const { hosts } = JSON.parse((await ok('inventory --stack s --format json', elsewhere())).stdout).all
  const [gate, web] = [await named('s-gate-1'), await named('s-web-1')]
  expect(web.PublicIpAddress).toBeDefined()
  expect([hosts['gate-1'].ansible_host, hosts['web-1'].ansible_host]).toEqual([
    gate.PublicIpAddress,
    web.PrivateIpAddress,
  ])
})

test("a playbook's ProxyJump is known on any machine, and follows a jump host of the stack to its new address", async () => {
  const address = (name: string) => `{{ ${name}.instances[0].public_ip_address }}`
  const add = (name: string, ansible_ssh_common_args = '') => [
    launch(name, {}, { register: name }),
    { add_host: { name, ansible_host: address(name), ansible_user: 'me', ansible_ssh_common_args } },
  ]
  const { ok } = await project({
    'p.yml': play(...add('gate'), ...add('far', '-J bastion-1'), ...add('near', `-J me@${address('gate')}`)),
  })
  for (const command of ['up p.yml', 'stop --yes', 'start']) await ok(`${command} --stack s`)
  const { stdout } = await ok('inventory --stack s --format ssh-config', elsewhere())
  expect(stdout.match(/^Host \w+|proxyjump .*/gm)).toEqual([
    'Host far',
    'proxyjump bastion-1',
    'Host gate',
    'Host near',
    'proxyjump gate',
  ])
})

test('a generated key that is given with --private-key does as well as one in the state folder', async () => {
  const { ok, run, stateFiles } = await project({ 's.yml': stackFile({ web: {} }) })
  await ok('up s.yml')
  const { parentPath, name } = stateFiles().find(({ name }) => name.endsWith('.pem'))
  expect((await run('up s.yml', elsewhere())).exit).toBe(1)
  await ok(['up', 's.yml', '--private-key', join(parentPath, name)], elsewhere())
})

test("a playbook's plan needs no key", async () => {
  const key = { ec2_key: { name: 'k' }, register: 'key' }
  const useIt = { set_fact: { file: '{{ key.key.private_key_file }}' } }
  const { ok } = await project({ 'p.yml': play(key, launch('web', { key_name: 'k' }), useIt) })
  await ok('up p.yml --stack s')
  await ok('plan p.yml --stack s --exit-code', elsewhere())
})

describe('authorized_keys', () => {
  const whole = publicKey()
  test.each([
    ['nobody.pub', 's.yml:3:5  there is no key file'],
    [whole.slice(0, 60), 's.yml:3:5  this public key is damaged or cut short'],
    ['mixed.pub', 'mixed.pub:2:1  this is not a public key'],
    ['empty.pub', 'holds no key'],
    ['private', 'is a private key'],
    ['"{{ key }}"', 'authorized_keys cannot be a template'],
  ])('%s is refused', async (entry, message) => {
    const cwd = folder({
      's.yml': `instances: {web: {}}\nauthorized_keys:\n  - ${entry}\n`,
      'mixed.pub': `${whole}\nhello\n`,
      'empty.pub': '\n',
      private: '-----BEGIN OPENSSH PRIVATE KEY-----\nhush\n-----END OPENSSH PRIVATE KEY-----\n',
    })
    const { exit, output } = await muster(['check', 's.yml'], { cwd })
    expect([exit, output]).toEqual([1, expect.stringContaining(message)])
    expect(output).not.toContain('hush')
  })

  test("revokes its own keys and their copies, and never the stack's key or anyone else's line", () => {
    const [own, ann, bob, other] = Array.from({ length: 4 }, () => publicKey().replace(/ \S+$/, ''))
    const sync = (text: string, ...keys: string[]) => withTeamKeys(text, keys.map(parseKeyLine), parseKeyLine(own))
    const before = `# a remark\n${own} muster/s\nno-pty ${other} backup`
    const shared = sync(before, ann, bob, own)
    expect(sync(shared, ann, bob, own)).toBe(shared)
    expect(sync(`${shared}${bob} copied\n`, ann).match(/AAAA\S+/g)).toEqual(
      [own, other, ann].map((key) => key.split(' ')[1]),
    )
    expect(sync(shared)).toBe(`${before}\n`)
    expect(sync(`${bob} muster/s@0123abcd\n`)).toBe(`${own} muster\n`)
  })
})

describe('where the file has no ssh_from', () => {
  async function callerAt(address: string) {
    const server = createServer((_, response) => response.end(address)).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    return { env: { MUSTER_CHECKIP_URL: `http://127.0.0.1:${server.address().port}/` } }
  }

  test.each(['ssh --stack s web', 'exec s.yml -- true'])('"%s" from another address names up', async (command) => {
    const { ok, run } = await project({ 's.yml': stackFile({ web: {} }, { ssh_from: undefined }) })
    await ok('up s.yml', await callerAt('198.51.100.1'))
    const colleague = await callerAt('198.51.100.2')
    const shutOut = /not open to this machine's address, 198.51.100.2\n.*"muster up"/
    expect(await run(command, colleague)).toMatchObject({ exit: 4, stderr: expect.stringMatching(shutOut) })
  })

  test.each([
    [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '198.51.100.0/24' }] }, true],
    [{ IpProtocol: '-1', IpRanges: [{ CidrIp: '0.0.0.0/0' }] }, true],
    [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, PrefixListIds: [{ PrefixListId: 'pl-1' }] }, true],
    [{ IpProtocol: 'tcp', FromPort: 80, ToPort: 80, IpRanges: [{ CidrIp: '0.0.0.0/0' }] }, false],
    [{ IpProtocol: 'udp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '0.0.0.0/0' }] }, false],
    [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '198.51.100.1/32' }] }, false],
  ])('%j may admit 198.51.100.2: %s', (rule, admits) => {
    expect(mayAdmit([{ IpPermissions: [rule] }], '198.51.100.2', 22)).toBe(admits)
  })
})

test('--ttl never lifts the expiry', async () => {
  const { ok, ec2 } = await project({ 's.yml': stackFile({ web: { role: {} } }) })
  await ok('up s.yml --ttl 1s')
  expect(eventsIn(await ok('up s.yml --ttl never --json'), 'stack')[0].expiresAt).toBe(null)
  await ok('reap --yes')
  expect(ec2.live()).toHaveLength(1)
})

describe('stop and start', () => {
  const states = async ({ live }) =>
    Object.fromEntries((await live()).map((each) => [tagsOf(each).Name, each.State.Name]))

  test('stop asks, and keeps to --limit and to its own stack', async () => {
    const it = await project({ 's.yml': stackFile({ web: {}, db: {} }) })
    await it.ok('up s.yml')
    await it.bystander({ Name: 's-other' })
    expect(await it.answering('n', 'stop s.yml')).toMatchObject({ exit: 1, questions: 1 })
    for (const limit of ['!bd', 'wbe', ''])
      expect((await it.run(['stop', 's.yml', '-y', '--limit', limit])).exit).toBe(1)
    expect(it.ec2.calls.StopInstances).toBeUndefined()
    expect((await it.answering('y', "stop s.yml --limit '!db'")).exit).toBe(0)
    expect(await states(it)).toEqual({ 's-web-1': 'stopped', 's-db-1': 'running', 's-other': 'running' })
    await it.ok('start --stack s', elsewhere())
    await it.ok('start --stack s')
    expect([it.ec2.calls.StartInstances, (await states(it))['s-web-1']]).toEqual([1, 'running'])
  })

  test('a host whose groups are not recorded is spared by an exclusion', async () => {
    const it = await project({ 's.yml': stackFile({ web: {}, db: { count: 2 } }) })
    await it.ok('up s.yml')
    await it.ec2.client.deleteTags({
      Resources: [(await it.named('s-db-2')).InstanceId],
      Tags: [{ Key: 'muster:groups' }],
    })
    expect((await it.ok('stop s.yml --limit !db --yes', elsewhere())).stderr).toContain('left alone')
    expect(await states(it)).toEqual({ 's-web-1': 'stopped', 's-db-1': 'running', 's-db-2': 'running' })
  })

  test('nothing is stopped if one cannot be', async () => {
    const { ok, run, ec2, named } = await project({ 's.yml': stackFile({ web: {}, job: { spot: true }, db: {} }) })
    await ok('up s.yml')
    await ec2.client.modifyInstanceAttribute({
      InstanceId: (await named('s-db-1')).InstanceId,
      DisableApiStop: { Value: true },
    })
    const { exit, stderr } = await run('stop s.yml --yes')
    expect([exit, ec2.calls.StopInstances]).toEqual([1, undefined])
    expect(stderr).toMatch(/db-1, since it has EC2's stop protection.*job-1, since it is a one-time spot/)
    await ok(['stop', 's.yml', '--yes', '--limit', /--limit '(.*)'/.exec(stderr)[1]])
  })

  test('a start that EC2 refuses exits 2, and shows how things stand', async () => {
    const { ok, run, ec2 } = await project({ 's.yml': stackFile({ web: {} }) })
    await ok('up s.yml')
    await ok('stop s.yml --yes')
    ec2.setFaults({ quota: 0 })
    expect(await run('start s.yml')).toMatchObject({
      exit: 2,
      output: expect.stringMatching(/quota.*web-1 .* stopped/s),
    })
  })
})

describe('an image', () => {
  test('is made once though the reply is lost, outlives its stack, and can be named by another', async () => {
    const { ok, run, ec2, write, live } = await project({ 's.yml': stackFile({ web: {} }) })
    await ok('up s.yml')
    ec2.setFaults({ drop: { CreateImage: 1 } })
    const sent: string[] = []
    ec2.onCall(
      ({ action, parameters, moment }) =>
        action === 'CreateImage' && moment === 'before' && sent.push(parameters.get('NoReboot')),
    )
    const [{ id }] = eventsIn(await ok('image s.yml web-1 --name golden --json'), 'image')
    expect(sent).toEqual(['true'])
    expect((await run('image s.yml web-1 --name golden')).stderr).toContain(`${id} already has the name`)
    await ok('plan s.yml --exit-code')
    await ok('down s.yml --yes --delete-volumes')

    write('s.yml', stackFile({ app: { image: 'golden', user: 'ubuntu' } }))
    await ok('up s.yml')
    expect((await live()).map(({ ImageId }) => ImageId)).toEqual([id])
    await ok('plan s.yml --exit-code')
    write('s.yml', stackFile({ app: { image: 'goldne', user: 'ubuntu' } }))
    expect((await run('up s.yml --replace --yes')).output).toContain('there is no image goldne')
    expect((await live()).map(({ ImageId }) => ImageId)).toEqual([id])
  })

  test("is refused a name that reads like a vendor's", async () => {
    const { run, ec2 } = await project({ 's.yml': stackFile({ web: {} }) })
    expect((await run('image s.yml --name ubuntu-2404')).stderr).toContain('cannot be the name of an image')
    expect(writes(ec2.calls)).toEqual({})
  })
})

describe('the console', () => {
  const panicking = { boot() {}, stop() {}, destroy() {}, troublesOf: () => ['\x1b[31mKernel panic\x1b[0m \x07'] }
  const neverAnswers = stackFile(
    { web: { vars: { ansible_port: 1 } } },
    { plays: [{ hosts: 'web', gather_facts: false, tasks: [{ wait_for_connection: { timeout: 1 } }] }] },
  )

  test('is shown when a new host never answers, and on request, as harmless text', async () => {
    const { run, ok } = await project({ 's.yml': neverAnswers }, { machines: panicking })
    expect(await run('up s.yml')).toMatchObject({
      exit: 2,
      stderr: expect.stringMatching(/never answered.*Kernel panic/s),
    })
    expect((await ok('console s.yml', elsewhere())).stdout).toMatch(/\nKernel panic \\u0007\n$/)
  })

  test("is shown when a playbook's wait for its port runs out", async () => {
    const wait_for = { host: '{{ web.instances[0].public_ip_address }}', port: 1, timeout: 1 }
    const { run } = await project(
      { 'p.yml': play(launch('web', {}, { register: 'web' }), { wait_for }) },
      { machines: panicking },
    )
    expect((await run('up p.yml')).stderr).toMatch(/never answered.*Kernel panic/s)
  })

  test('is done without if it is denied', async () => {
    const { run } = await project({ 's.yml': neverAnswers }, { faults: { denied: ['GetConsoleOutput'] } })
    const { exit, output } = await run('up s.yml')
    expect([exit, output]).toEqual([2, expect.stringContaining('timed out after 1 s')])
    expect(output).not.toContain('GetConsoleOutput')
  })
})
