import { once } from 'node:events'
import { createServer } from 'node:net'
import { describe, expect, onTestFinished, test } from 'vitest'
import { probePort } from '../../src/connection/probe.ts'
import { directDialer } from '../../src/core/dialer.ts'
import { Unreachable } from '../../src/core/errors.ts'
import { unusedPort } from '../support/hosts/network.ts'
import { canStartHosts } from '../support/hosts.ts'
import { eventually } from '../support/patience.ts'
import { useHosts } from '../support/use-hosts.ts'
import { relayTo } from './relay.ts'
import { connector, instanceAt, loginTo, output, run } from './support.ts'

const { signal } = new AbortController()
const sshArguments = ['-F', '/dev/null']

async function serverSaying(text) {
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .write(text),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return server.address().port
}

/** Stands for an address that drops every packet. */
const silentDialer = {
  confined: false,
  dial: (_host, _port, { signal }) => once(signal, 'abort').then(() => Promise.reject(signal.reason)),
}

test('a probe says how far it got', async () => {
  const probe = (port, dialer = directDialer, timeoutSeconds = 0.3) =>
    probePort(dialer, '127.0.0.1', port, { signal, timeoutSeconds, until: (text) => text.includes('SSH') })
  expect(await probe(await serverSaying('SSH-2.0'), directDialer, 30)).toEqual({ open: true, text: 'SSH-2.0' })
  expect(await probe(await serverSaying('HTTP'))).toMatchObject({ open: false, stage: 'banner' })
  expect(await probe(await unusedPort())).toMatchObject({ open: false, stage: 'refused' })
  expect(await probe(1, silentDialer)).toMatchObject({ open: false, stage: 'no route' })
})

test.each([
  ['no route', 'security group', async () => 1, silentDialer],
  ['refused', 'nothing listens', unusedPort, directDialer],
  ['banner', 'other than sshd', () => serverSaying(''), directDialer],
])('a time-out at the stage "%s" gives the usual cause', async (stage, cause, port, dialer) => {
  const connection = connector({ dialer }).connect({ port: await port(), sshArguments })
  const error = await connection.waitUntilReady({ timeoutSeconds: 0.7, signal }).catch((error) => error)
  expect(error).toBeInstanceOf(Unreachable)
  expect(error.message).toContain(`"${stage}"`)
  expect(error.hint).toContain(cause)
})

test('a host that is not a new instance is tried once', async () => {
  let dials = 0
  const dialer = { confined: false, dial: (...args) => ++dials && directDialer.dial(...args) }
  const shell = connector({ dialer })
    .connect({ port: await unusedPort(), sshArguments })
    .shell()
  await expect(run(shell, ':')).rejects.toThrow('connection refused')
  expect(dials).toBe(1)
})

describe.skipIf(!(await canStartHosts()))('a new instance', () => {
  const fleet = useHosts(1, { python: false })

  test('is waited for: port, key, pam_nologin, then cloud-init', async () => {
    const [host] = fleet.hosts
    await host.run(`mv ~admin/.ssh /root/later; echo 'System is booting up' >/run/nologin; echo running >/run/cloud
      printf '#!/bin/sh\\nwhile [ "$2" = --wait ] && grep -q running /run/cloud; do touch /tmp/asked; sleep 0.1; done\\necho "status: $(cat /run/cloud)"' >/usr/bin/cloud-init; chmod +x /usr/bin/cloud-init`)
    onTestFinished(() => host.run('rm /usr/bin/cloud-init'))
    const { instances, logins } = instanceAt('127.0.0.1', { fresh: true })
    const login = { ...loginTo(fleet), user: 'admin', address: '127.0.0.1', port: await unusedPort() }
    const { connect, events } = connector({ instances })
    const first = output(connect(login).shell({ method: 'sudo', user: 'root' }), 'cat /run/cloud')

    await relayTo(host, { listenPort: login.port })
    await eventually(() => host.run('grep "authenticating user admin" /run/sshd.log'))
    await host.run('mv /root/later ~admin/.ssh')
    await eventually(() => host.run('grep "denied for user admin by PAM" /run/sshd.log'))
    await host.run('rm /run/nologin')
    await eventually(() => host.run('test -e /tmp/asked'))
    expect(logins).toEqual([])
    await host.run('echo error >/run/cloud')

    expect(await first).toBe('error')
    expect(logins).toEqual([login])
    expect(events).toMatchObject([
      { problem: { severity: 'warning', message: 'cloud-init ended with an error on h1' } },
    ])
  })

  test('that never takes the key times out at the stage "login"', async () => {
    const connection = connector().connect({ ...loginTo(fleet), user: 'centos' })
    const error = await connection.waitUntilReady({ timeoutSeconds: 1.5, signal }).catch((error) => error)
    expect(error.message).toMatch(/"login".*Permission denied/)
    expect(error.hint).toContain('the user is wrong')
  })

  test('is not waited for when the image says that the user is wrong', async () => {
    const [host] = fleet.hosts
    await host.run(`sed -i 's/^/command="echo Please login as the user ubuntu" /' /root/.ssh/authorized_keys`)
    const { connect } = connector(instanceAt(host.address, { fresh: true }))
    await expect(run(connect({ ...loginTo(fleet), user: 'root' }).shell(), ':')).rejects.toThrow(
      /^logged in.*user ubuntu$/,
    )
  })

  test('is not waited for when the key file is missing', async () => {
    const { instances } = instanceAt(fleet.hosts[0].address, { fresh: true })
    const shell = connector({ instances })
      .connect({ ...loginTo(fleet), keyFile: '/no/such/key' })
      .shell()
    await expect(run(shell, ':')).rejects.toThrow('the key file /no/such/key does not exist')
  })
})
