import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folder } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { connector, instanceAt, loginTo, output } from '../support.ts'
import { answering, newKey, openSsh, setHome, tool, useCleanClient } from './client-side.ts'

describe.skipIf(!openSsh || !(await canStartHosts()))('host keys', () => {
  useCleanClient()
  const fleet = useHosts(1, { python: false, setUp: `ssh-keygen -q -t ecdsa -N '' -f /etc/ssh/ssh_host_ecdsa_key` })
  const name = () => `[${fleet.hosts[0].address}]:${fleet.hosts[0].port}`
  const otherKey = async () =>
    readFileSync(`${await newKey()}.pub`, 'utf8')
      .split(' ', 2)
      .join(' ')
  const userFile = () => join(process.env.HOME, '.ssh/known_hosts')
  const know = (text) => setHome({ '.ssh/known_hosts': text })
  function logIn({ options = [], ...settings } = {}, surroundings = {}) {
    const sshArguments = ['-F', '/dev/null', ...options.flatMap((option) => ['-o', option])]
    const connection = connector(surroundings).connect({
      ...loginTo(fleet),
      hostKeyChecking: true,
      sshArguments,
      ...settings,
    })
    return output(connection.shell(), 'echo in')
  }

  describe.each(['ssh', 'openssh'])('%s', (transport) => {
    test('an instance is pinned by id: a recycled address is no error, a changed key is', async () => {
      const [{ address, hostKey }] = fleet.hosts
      const pins = new Map([['i-old', await otherKey()]])
      know(`${name()} ${pins.get('i-old')}\n`)
      for (const _ of ['first', 'again']) {
        expect(await logIn({ transport }, instanceAt(address, { id: 'i-new', pins }))).toBe('in')
      }
      expect(pins.get('i-new')).toBe(hostKey)
      const changed = logIn({ transport }, instanceAt(address, { id: 'i-old', pins, fresh: true }))
      await expect(changed).rejects.toThrow('the host key of i-old has changed')
    })

    test('other hosts go by known_hosts, hashed entries too, unless checking is off', async () => {
      await expect(logIn({ transport })).rejects.toThrow('Host key verification failed')
      know(`${name()} ${await otherKey()}\n`)
      await expect(logIn({ transport, options: ['StrictHostKeyChecking=accept-new'] })).rejects.toThrow('has changed')
      expect(await logIn({ transport, hostKeyChecking: false })).toBe('in')
      know(`${name()} ${fleet.hosts[0].hostKey}\n`)
      await tool('ssh-keygen', '-H', '-f', userFile())
      expect(await logIn({ transport })).toBe('in')
    })
  })

  test('the kind of key that is known is the one asked for, under a pattern or an alias', async () => {
    const key = await fleet.hosts[0].run('cat /etc/ssh/ssh_host_ecdsa_key.pub')
    know(`# comment\nother,[127.*]:* ${key}`)
    expect(await logIn()).toBe('in')
    know(`nickname ${key}`)
    expect(await logIn({ options: ['HostKeyAlias=nickname'] })).toBe('in')
  })

  test('a revoked key is refused', async () => {
    know(`${name()} ${fleet.hosts[0].hostKey}\n@revoked * ${fleet.hosts[0].hostKey}\n`)
    await expect(logIn()).rejects.toThrow('is revoked')
  })

  test('a new host is recorded on accept-new or a yes, in a form that ssh reads', async () => {
    know('# no newline at the end')
    expect(await logIn({ options: ['StrictHostKeyChecking=accept-new', 'HashKnownHosts=yes'] })).toBe('in')
    expect(await tool('ssh-keygen', '-F', name(), '-f', userFile())).toMatch(/^\|1\|\S+ ssh-ed25519/m)
    setHome({})
    await expect(logIn({}, answering('no'))).rejects.toThrow('not a known host')
    expect(await logIn({}, answering('yes'))).toBe('in')
    expect(readFileSync(userFile(), 'utf8')).toBe(`${name()} ${fleet.hosts[0].hostKey}\n`)
  })

  test('a host certificate is checked by the ssh program', async () => {
    const [host] = fleet.hosts
    const [authority, publicKey] = [await newKey(), join(folder(), 'host.pub')]
    writeFileSync(publicKey, host.hostKey)
    await tool('ssh-keygen', '-q', '-s', authority, '-h', '-I', 'test', '-n', host.address, publicKey)
    const install = 'cat >/etc/ssh/cert.pub; echo HostCertificate /etc/ssh/cert.pub >/etc/ssh/sshd_config.d/test.conf'
    await host.run(install, readFileSync(publicKey.replace('.pub', '-cert.pub')))
    know(`@cert-authority * ${readFileSync(`${authority}.pub`)}`)
    expect(await logIn()).toBe('in')
  })
})
