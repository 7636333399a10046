import { chmodSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { generatePrivateKey } from '../../src/aws/ec2/key-material.ts'
import { folder } from '../support/cli.ts'
import { canRunSandbox, sandboxForTest } from '../support/sandbox.ts'
import { eventsIn, launch, play, project, stackFile } from '../support/stack.ts'

describe('an instance that ends while muster waits for it is reported', () => {
  const waitForPort = play(launch('web', { state: 'running' }, { register: 'web' }), {
    wait_for: { host: '{{ web.instances[0].public_ip_address }}', port: 1, timeout: 600 },
  })
  const waitForLogin = stackFile({ web: { vars: { ansible_port: 1 } } }, { wait: true })

  test.each([
    ['terminateInstances', 'the first login', waitForLogin, 'was terminated'],
    ['stopInstances', 'the first login', waitForLogin, 'was stopped'],
    ['terminateInstances', 'wait_for', waitForPort, 'was terminated'],
  ])('%s during %s', async (end, _, file, message) => {
    const { ec2, start } = await project({ 's.yml': file })
    const { seen, finished } = start('up s.yml')
    await expect.poll(() => seen.output, { timeout: 60_000 }).toMatch(/waiting: .*(refused|Waiting for)/)
    await ec2.client[end]({ InstanceIds: [ec2.live()[0].id] })
    expect(await finished).toMatchObject({ exit: 2, output: expect.stringContaining(message) })
  })
})

describe('a down in the midst of an up', () => {
  const held = { wait_for: { path: 'go' } }

  test('is not a success', async () => {
    const { ok, start, write } = await project({ 'site.yml': play(launch('web'), held) })
    const { seen, finished } = start('up site.yml')
    await expect.poll(() => seen.output, { timeout: 60_000 }).toContain('Waiting for file go')
    await ok('down site.yml --yes')
    write('go', '')
    const { exit, output } = await finished
    expect([exit, output]).toEqual([
      2,
      expect.stringContaining('removed by something else during this run: instance web'),
    ])
    expect(output).not.toContain('is up')
  })

  test('that found nothing yet does not cost the stack its key', async () => {
    const { ec2, ok, stateHome } = await project({ 's.yml': stackFile({ web: {} }) })
    const stop = ec2.onCall(
      ({ action }) => action === 'RunInstances' && rmSync(stateHome, { recursive: true, force: true }),
    )
    await ok('up s.yml')
    stop()
    await ok('up s.yml')
  })
})

test('down lists an instance that its first listing lacked', async () => {
  const { ec2, ok, ids } = await project({ 's.yml': stackFile({ web: {} }) })
  await ok('up s.yml')
  const [id] = await ids()
  const [instance] = ec2.regions()[0].instances.all()
  const { Tags } = instance
  instance.Tags = []
  let listings = 0
  ec2.onCall(({ action, moment }) => {
    if (action === 'DescribeInstances' && moment === 'after' && ++listings === 1) instance.Tags = Tags
  })
  const lists = eventsIn(await ok('down s.yml --yes --json'), 'removing')
  expect(lists.map(({ resources }) => resources.some((each) => each.id === id))).toEqual([false, true])
})

describe('down names the tasks that Ansible ran', () => {
  const bin = folder({ ansible: '#!/bin/sh\nexit 1\n' })
  chmodSync(join(bin, 'ansible'), 0o755)
  const queue = { name: 'Make the queue', 'community.aws.sqs_queue': { name: 'jobs' }, ignore_errors: true }
  const env = { PATH: `${bin}:${process.env.PATH}` }

  test('from any machine, though the file has since dropped them and the instance was replaced', async () => {
    const { ok, write, stateHome } = await project({ 'site.yml': play(queue, launch('web')) }, {}, env)
    await ok('up site.yml --with-ansible')
    rmSync(stateHome, { recursive: true })
    write('site.yml', play(launch('web', { instance_type: 't3.small' })))
    await ok('up site.yml --replace --yes')
    rmSync(stateHome, { recursive: true })
    const { stdout } = await ok('down site.yml --yes')
    expect(stdout).toContain('community.aws.sqs_queue (Make the queue)')
    expect(stdout).not.toContain('nothing is left')
  })

  test('where the stack owns nothing', async () => {
    const { ok } = await project({ 'site.yml': play(queue) }, {}, env)
    await ok('up site.yml --with-ansible')
    const [{ handedOver }] = eventsIn(await ok('down site.yml --yes --json'), 'down')
    expect(handedOver).toEqual(['community.aws.sqs_queue (Make the queue)'])
  })
})

test.each([
  ['  web:\n    subnet: subnet-0123456789abcdef0\n', /^s.yml:6:13 .*no such subnet/m],
  ['  web:\n    user_data: "{{ \'x\' * 20000 }}"\n', /^s.yml:6:\d+ +user_data is 20000 bytes/m],
  [
    '  web:\n    image: "{{ \'ubunto-24.04\' }}"\n    user: ubuntu\n',
    /^s.yml:6:\d+ [\s\S]*Did you mean "ubuntu-24.04"/m,
  ],
  ['  web:\n    vars: {a: "{{ b | no_filter }}"}\n', /^s.yml:6:\d+ +unknown filter/m],
  ['  web:\n    key: nowhere\n', /^s.yml:6:10 +the key /m],
])('an error in %j is shown at its line', async (group, message) => {
  const { run } = await project({ 's.yml': `stack: s\nssh_from: 10.0.0.1\nwait: false\ninstances:\n${group}` })
  const { exit, output } = await run('up s.yml')
  expect(output).toMatch(message)
  expect([exit === 0, output.includes('expanded')]).toEqual([false, false])
})

test("a play's misspelt group stops up before it launches", async () => {
  const plays = ['spare', 'web-1', 'wbe'].map((hosts) => ({ hosts, gather_facts: false, tasks: [] }))
  const { ec2, run } = await project({ 's.yml': stackFile({ web: {}, spare: { count: 0 } }, { plays }) })
  const { exit, stderr } = await run('up s.yml')
  expect([exit, stderr.match(/no host or group is named.*/g)]).toEqual([1, ['no host or group is named "wbe"']])
  expect(ec2.totals.calls).toBe(0)
})

describe.skipIf(!(await canRunSandbox()))('on machines', () => {
  const user_data = '#!/bin/sh\necho no such bucket >&2\nexit 3\n'

  test("a stack file's failed user data fails its host on every run, until it is replaced", async () => {
    const { muster } = sandboxForTest({
      'bad.yml': stackFile(
        { web: { user_data }, db: { user_data: '#cloud-config\npackages: [nginx]\n' } },
        { wait: true },
      ),
      'good.yml': stackFile({ web: { user_data: '#!/bin/sh\n' } }, { wait: true }),
    })
    for (const _ of [1, 2]) {
      const { exit, output } = await muster(['up', 'bad.yml', '--sandbox'])
      expect([exit, output]).toEqual([2, expect.stringMatching(/the user data of web-1 failed[\s\S]*no such bucket/)])
      expect(output).toMatch(/db-1 +: ok=1 .* failed=0/)
    }
    expect((await muster(['exec', 'bad.yml', 'web', '--sandbox', '--', 'true'])).exit).toBe(0)
    expect((await muster(['up', 'good.yml', '--sandbox', '--replace', '--yes'])).exit).toBe(0)
  })

  test("a playbook's is a warning, which the summary repeats", async () => {
    const host = {
      name: 'web',
      ansible_host: '{{ web.instances[0].public_ip_address }}',
      ansible_user: 'ubuntu',
      ansible_ssh_private_key_file: '{{ made.key.private_key_file }}',
    }
    const launching = play(
      { ec2_key: { name: 'k' }, register: 'made' },
      launch('web', { user_data, key_name: 'k', state: 'running' }, { register: 'web' }),
      { add_host: host },
    )
    const { muster } = sandboxForTest({
      'site.yml': JSON.stringify([
        ...JSON.parse(launching),
        { hosts: 'web', gather_facts: false, tasks: [{ ping: {} }] },
      ]),
    })
    const { exit, stdout, stderr } = await muster(['up', 'site.yml', '--sandbox'])
    expect([exit, stderr]).toEqual([0, expect.stringContaining('no such bucket')])
    expect(stdout).toMatch(/is up[\s\S]*cloud-init ended with an error: web\./)
  })

  test('a host whose key the file has changed is still reached, with the key that it has', async () => {
    const { muster } = sandboxForTest({
      own: await generatePrivateKey('ed25519'),
      'first.yml': stackFile({ web: {} }, { wait: true }),
      'second.yml': stackFile({ web: { key: 'own' } }, { wait: true }),
    })
    for (const file of ['first.yml', 'second.yml', 'second.yml']) {
      expect(await muster(['up', file, '--sandbox'])).toMatchObject({ exit: 0 })
    }
    expect(await muster(['exec', 'second.yml', 'web', '--sandbox', '--', 'true'])).toMatchObject({ exit: 0 })
  })
})
