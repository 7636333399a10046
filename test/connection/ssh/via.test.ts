import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { INVENTORY_FORMATS } from '../../../src/cli/hosts/inventory-formats.ts'
import { folder, muster } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { openSsh } from './client-side.ts'

describe.skipIf(!openSsh || !(await canStartHosts()))('a chain of jump hosts, the first with a key of its own', () => {
  // A path that is awkward for a shell and for ssh.
  const gateKey = join(folder(), "the gate's 100% key")
  const fleet = useHosts(3, { python: false }, async ({ hosts: [first, second, third] }) => {
    await first.reach(second.port, second.address)
    await second.reach(third.port, third.address)
    await promisify(execFile)('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', gateKey])
    await first.run('cat >~ubuntu/.ssh/authorized_keys', readFileSync(`${gateKey}.pub`))
  })
  const logins = () =>
    fleet.hosts.map(({ name, address, port }, index) => ({
      ...{ host: name, address, port, user: 'ubuntu', keyFile: index === 0 ? gateKey : fleet.keyFile },
      sshArguments: ['-F', '/dev/null', '-o', `UserKnownHostsFile=${fleet.knownHosts}`],
    }))
  const PLAY = JSON.stringify([{ hosts: 'h3', gather_facts: false, tasks: [{ ping: {} }] }])

  async function reachesTheLast(files: object, ...flags: string[]) {
    const before = fleet.hosts.map((host) => host.connections())
    const { exit, output } = await muster(['run', '-i', 'hosts.json', 'p.yml', ...flags], {
      cwd: folder({ 'p.yml': PLAY, ...files }),
    })
    expect(exit, output).toBe(0)
    expect(fleet.hosts.map((host, index) => host.connections() - before[index])).toEqual([1, 1, 1])
  }

  test.for([['ssh2'], ['the ssh program', '--system-ssh']])('muster_via leads %s through it', async ([, ...flags]) => {
    const inventory = JSON.parse(
      INVENTORY_FORMATS.json(logins().map((login) => ({ ...login, groups: [], variables: [] }))),
    )
    inventory.all.vars = { muster_via: 'h1' }
    inventory.all.hosts.h3.muster_via = 'h2'
    await reachesTheLast({ 'hosts.json': JSON.stringify(inventory) }, ...flags)
  })

  test('so do the arguments that an exported inventory gives the ssh program', async () => {
    const hosts = []
    for (const login of logins()) hosts.push({ ...login, groups: [], variables: [], jump: hosts.at(-1) })
    await reachesTheLast({ 'hosts.json': INVENTORY_FORMATS.json(hosts) }, '--system-ssh')
  })
})
