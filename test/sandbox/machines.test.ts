import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import type { Instance } from '@aws-sdk/client-ec2'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { PATIENTLY } from '../support/patience.ts'
import { canRunSandbox, type Home, homeOf, ME } from '../support/sandbox.ts'
import { hasProgram } from '../support/tools.ts'
import { serve, startWithKey } from './instances.ts'

const hasIp = await hasProgram('ip')

describe.skipIf(!(await canRunSandbox()))('a sandbox machine', () => {
  let home: Home
  let sandbox: Awaited<ReturnType<typeof startWithKey>>
  let first: Instance
  let second: Instance
  beforeAll(async () => {
    home = homeOf(ME)
    sandbox = await startWithKey(home)
    first = await sandbox.launch()
    second = await sandbox.launch()
  })
  afterAll(() => home.remove())
  const ssh = (command: string, options?: object) => sandbox.ssh(first.PublicIpAddress, command, options)

  describe('over SSH', () => {
    test('answers at each of its addresses and names, and has a disk of its own', async () => {
      await ssh('sudo touch /etc/marker')
      for (const host of [first.PrivateIpAddress, first.PublicDnsName, first.PrivateDnsName]) {
        const { stdout } = await sandbox.ssh(host, 'uname -n; ls /etc/marker')
        expect(stdout).toBe(`${first.PrivateDnsName.split('.')[0]}\n/etc/marker\n`)
      }
      expect((await sandbox.ssh(second.PublicIpAddress, 'test -e /etc/marker')).exit).toBe(1)
    })

    test('carries large binary streams whole, and the exit status', async () => {
      const stdin = randomBytes(5 << 20)
      const { exit, bytes, stderr } = await ssh("cat; head -c 3000000 /dev/zero | tr '\\0' e >&2; exit 7", { stdin })
      expect({ exit, same: bytes.equals(stdin), errors: stderr.length }).toEqual({ exit: 7, same: true, errors: 3e6 })
    })

    test('carries both streams whole to a client that is slow to take them', async () => {
      const flood = 'head -c 8000000 /dev/zero'
      const { exit, bytes, stderr } = await ssh(`${flood}; ${flood} >&2; ${flood} & ${flood} >&2; wait`, { pauseMs: 2 })
      expect([exit, bytes.length, stderr.length]).toEqual([0, 16e6, 16e6])
    })

    test('gives a terminal to a client that asks for one', async () => {
      const { exit, stdout } = await ssh('tty; exit 3', { flags: ['-tt'] })
      expect({ exit, stdout }).toEqual({ exit: 3, stdout: expect.stringMatching(/^\/dev\/pts\/\d+\r\n$/) })
    })

    test('lets in only the keys that its own authorized_keys holds', async () => {
      const other = await sandbox.makeKey('other', 'rsa')
      expect((await ssh('true', { keyFile: other.file })).stderr).toContain('Permission denied')
      expect((await ssh('true', { user: 'root' })).stderr).toContain('Permission denied')
      await ssh('cat >> .ssh/authorized_keys', { stdin: other.line })
      expect((await ssh('echo $HOME', { keyFile: other.file })).stdout).toBe('/home/ubuntu\n')
      expect((await ssh('true', { keyFile: other.file, user: 'ec2-user' })).exit).toBe(255)
    })

    test('forwards to another machine, and not to the real one', async () => {
      await sandbox.ssh(second.PublicIpAddress, serve('0.0.0.0', 7000, 'second'))
      expect((await ssh('', { flags: ['-W', `${second.PrivateIpAddress}:7000`] })).stdout).toBe('second')
      const nowhere = await sandbox.ssh(second.PublicIpAddress, '', { flags: ['-W', '10.255.0.1:7000'] })
      expect(nowhere.stderr).toContain('forwarding failed')
      const real = new URL(sandbox.endpoint).host
      expect((await ssh('', { flags: ['-W', real] })).stderr).toContain('forwarding failed')
    })

    test.runIf(hasIp)('has its private address on a default route that leads nowhere', async () => {
      const { stdout, stderr } = await ssh('ip route get 192.0.2.1; ip route get 192.0.2.1 ipproto tcp')
      expect(stdout).toContain(`dev eth0 src ${first.PrivateIpAddress} `)
      expect(stderr).toContain('unreachable')
    })

    test('ends a command that was stopped and continued', async () => {
      const { exit, stdout } = await ssh('(sleep 0.1; kill -CONT $$) & kill -STOP $$; wait; echo continued; exit 5')
      expect({ exit, stdout }).toEqual({ exit: 5, stdout: 'continued\n' })
    })

    test('survives a command that kills all that it can', async () => {
      const { PublicIpAddress } = await sandbox.launch()
      await sandbox.ssh(PublicIpAddress, 'kill -9 0')
      expect((await sandbox.ssh(PublicIpAddress, 'echo alive')).stdout).toBe('alive\n')
    })

    test.runIf(ME === 'root')('has real users when root starts it', async () => {
      const { stdout } = await ssh('id -un; sudo useradd deploy; sudo -u deploy id -un; touch /etc/x || echo denied')
      expect(stdout).toBe('ubuntu\ndeploy\ndenied\n')
    })
  })

  describe('through the dialer', () => {
    test('has ports of its own, closed where they listen only on localhost', async () => {
      await ssh(`${serve('0.0.0.0', 80, 'first')}; ${serve('127.0.0.1', 81, 'hidden')}`.replaceAll('perl', 'sudo perl'))
      expect(await text(await sandbox.dial(first.PublicIpAddress, 80))).toBe('first')
      await expect(sandbox.dial(first.PublicIpAddress, 81)).rejects.toMatchObject({ code: 'ECONNREFUSED' })
      await expect(sandbox.dial(second.PublicIpAddress, 80)).rejects.toMatchObject({ code: 'ECONNREFUSED' })
    })

    test('is the only place that SSH goes, while other traffic is real', async () => {
      const server = createServer((socket) => socket.end('real')).listen(0, '127.0.0.1')
      onTestFinished(() => void server.close())
      await once(server, 'listening')
      const { port } = server.address()
      await expect(sandbox.dial('127.0.0.1', port, 'ssh')).rejects.toThrow(
        "127.0.0.1 is not one of the sandbox's machines",
      )
      expect(await text(await sandbox.dial('127.0.0.1', port))).toBe('real')
    })
  })

  test('loses its programs and keeps its disk when stopped, and is gone when terminated', async () => {
    const { InstanceId, PrivateIpAddress: address } = await sandbox.launch('#!/bin/sh\necho ran >> /var/log/boots')
    const change = async (action: string, state: string) => {
      await sandbox.ec2[action]({ InstanceIds: [InstanceId] })
      await expect.poll(async () => (await sandbox.describe(InstanceId)).State.Name, PATIENTLY).toBe(state)
    }
    await sandbox.ssh(address, `cloud-init status --wait; ${serve('0.0.0.0', 7000, 'up')}`)
    expect(await text(await sandbox.dial(address, 7000))).toBe('up')

    await change('stopInstances', 'stopped')
    await expect(sandbox.dial(address, 22, 'ssh')).rejects.toMatchObject({ code: 'ECONNREFUSED' })
    await change('startInstances', 'running')
    expect((await sandbox.ssh(address, 'cat /var/log/boots')).stdout).toBe('ran\n')
    await expect(sandbox.dial(address, 7000)).rejects.toMatchObject({ code: 'ECONNREFUSED' })

    await change('terminateInstances', 'terminated')
    await expect(sandbox.dial(address, 22, 'ssh')).rejects.toMatchObject({ code: 'ECONNREFUSED' })
  })

  describe('with user data', () => {
    test('lets logins in while it runs, and says so through cloud-init', async () => {
      const { PublicIpAddress } = await sandbox.launch(
        '#!/bin/sh\nuntil [ -e /tmp/go ]; do sleep 0.05; done; id -u > /tmp/by',
      )
      const { stdout } = await sandbox.ssh(
        PublicIpAddress,
        'cloud-init status; touch /tmp/go; cloud-init status --wait; cat /tmp/by',
      )
      expect(stdout).toBe('status: running\nstatus: done\n0\n')
    })

    test('takes the words of a list in runcmd as a program and its arguments, never as shell syntax', async () => {
      const { PublicIpAddress } = await sandbox.launch(
        '#cloud-config\nruncmd: [[A=b, touch, /tmp/ran], [touch, /tmp/next]]',
      )
      const { stdout } = await sandbox.ssh(PublicIpAddress, 'cloud-init status --wait; ls /tmp')
      expect(stdout).toBe('status: done\nnext\n')
    })

    test("applies a cloud-config's files and commands, and names what it cannot apply", async () => {
      const { InstanceId, PublicIpAddress } = await sandbox.launch(`#cloud-config
packages: [nginx]
runcmd:
  - [cp, /etc/app/a b, "/etc/app/it's $HOME"]
write_files:
  - {path: /etc/app/a b, content: aGVsbG8=, encoding: b64, permissions: '0604'}
`)
      const { stdout } = await sandbox.ssh(
        PublicIpAddress,
        'cloud-init status --wait; cd /etc/app; stat -c "%a %n" *; cat it*',
      )
      const complaint = 'user data: the sandbox does not apply packages'
      expect(stdout).toBe(`status: degraded done\n${complaint}\n604 a b\n604 it's $HOME\nhello`)
      expect((await home.status()).troubles).toEqual([`${InstanceId}: ${complaint}`])
    })
  })
})
