// The first host of the group `web` is called `web-1`, and so may another group be.
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { eventsIn, project, publicKey, stackFile } from '../../support/stack.ts'

test('the load balancer gets the hosts of its group, and never the host of that name', async () => {
  const file = (count: number) => stackFile({ web: {}, 'web-1': { count } }, { load_balancer: { to: 'web-1:80' } })
  const { ec2, ok, named, write } = await project({ 's.yml': file(0) })
  await ok('up s.yml')
  expect(ec2.targets()).toEqual([])
  write('s.yml', file(1))
  await ok('up s.yml')
  expect(ec2.targets().map(({ id }) => id)).toEqual([(await named('s-web-1-1')).InstanceId])
})

test("each of muster's own plays reaches the hosts that it is meant for", async () => {
  const hidden = { health: { port: 80 }, volumes: [{ size: 1, mount: '/data' }] }
  const more = { wait: true, authorized_keys: [publicKey()], load_balancer: { to: 'web-1:80' } }
  const { ok, write } = await project({
    's.yml': stackFile({ web: {}, 'web-1': hidden }, more),
    'hosts.ini': '[web]\nweb-1\n[web-1]\nweb-1-1\n',
  })
  const plays = parse((await ok('plan s.yml --expand')).stdout).filter(({ hosts }) => hosts !== 'localhost')
  const tell = (name: string) => [{ debug: { msg: `${name}: {{ ansible_play_hosts | join(' ') }}.` }, run_once: true }]
  write(
    'probe.yml',
    JSON.stringify(plays.map(({ name, hosts }) => ({ hosts, gather_facts: false, tasks: tell(name) }))),
  )
  const { stdout } = await ok('run probe.yml -i hosts.ini')
  expect(stdout.match(/(Wait|Let|Mount|Put) .*: .*\./g)).toEqual([
    'Wait until the hosts answer: web-1 web-1-1.',
    'Let the team in: web-1 web-1-1.',
    'Mount the volumes of web-1: web-1-1.',
    'Wait until web-1 is healthy: web-1-1.',
    'Put web-1 behind the load balancer: web-1-1.',
    'Wait until web-1 takes traffic: web-1-1.',
  ])
})

test('the user is told what the name means in a play, unless no host has it', async () => {
  const groups = { web: { count: 2 }, 'web-2': {}, 'web-3': {}, 'web-01': {}, 'db-1': {} }
  const { ok } = await project({ 's.yml': stackFile(groups) })
  expect(eventsIn(await ok('check s.yml --json'), 'problem')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('"web-2"'), hint: expect.stringContaining('web-2[0:]') },
  ])
})
