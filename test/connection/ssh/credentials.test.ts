import { generateKeyPairSync } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import sshpk from 'sshpk'
import { describe, expect, test } from 'vitest'
import { Unreachable } from '../../../src/core/errors.ts'
import { folder } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { connector, loginTo, output } from '../support.ts'
import { answering, newKey, openSsh, setHome, startAgent, tool, useCleanClient, watchedDialer } from './client-side.ts'

describe.skipIf(!openSsh || !(await canStartHosts()))('logging in', () => {
  useCleanClient()
  const fleet = useHosts(1, {
    python: false,
    sshdConfig: `PasswordAuthentication yes\nTrustedUserCAKeys /etc/ssh/ca.pub
      Match User admin\nPasswordAuthentication no\nKbdInteractiveAuthentication yes`,
    setUp: `for user in ubuntu admin; do echo "$user:open sesame"; done | chpasswd
      sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth`,
  })
  const authorize = (publicKey) => fleet.hosts[0].run('cat >>~ubuntu/.ssh/authorized_keys', `${publicKey}\n`)
  const whoAmI = (settings, options?, code = 'id -un') =>
    output(
      connector(options)
        .connect({ ...loginTo(fleet), keyFile: undefined, ...settings })
        .shell(),
      code,
    )

  test.each([
    ['rsa', { modulusLength: 2048 }, undefined],
    ['ec', { namedCurve: 'P-256' }, undefined],
    ['ed25519', {}, undefined],
    ['ed25519', {}, 'phrase'],
  ])('with a PKCS8 key: %s', async (type, options, passphrase) => {
    const { privateKey, publicKey } = generateKeyPairSync(type, options)
    await authorize(sshpk.parseKey(publicKey.export({ type: 'spki', format: 'pem' })).toString('ssh'))
    const key = privateKey.export({ type: 'pkcs8', format: 'pem', passphrase, cipher: passphrase && 'aes-256-cbc' })
    expect(await whoAmI({ keyFile: join(folder({ key }), 'key') }, answering('phrase'))).toBe('ubuntu')
  })

  test('with an encrypted key, asking once for all hosts', async () => {
    const keyFile = await newKey('-N', 'phrase')
    await authorize(readFileSync(`${keyFile}.pub`))
    await expect(whoAmI({ keyFile })).rejects.toThrow('needs a passphrase')
    const { prompter, asked } = answering('wrong', 'phrase')
    const { connect } = connector({ prompter })
    const shells = ['a', 'b', 'c'].map((host) => connect({ ...loginTo(fleet), host, keyFile }).shell())
    expect(await Promise.all(shells.map((shell) => output(shell, 'id -un')))).toEqual(Array(3).fill('ubuntu'))
    expect(asked).toHaveLength(2)
  })

  test('with an encrypted key that the agent holds', async () => {
    const keyFile = await newKey()
    await authorize(readFileSync(`${keyFile}.pub`))
    await startAgent(keyFile)
    await tool('ssh-keygen', '-p', '-a', '1', '-N', 'phrase', '-f', keyFile)
    expect(await whoAmI({ keyFile })).toBe('ubuntu')
  })

  test('with a key in its usual place', async () => {
    setHome({ '.ssh/id_ed25519': readFileSync(fleet.keyFile) })
    expect(await whoAmI({})).toBe('ubuntu')
  })

  test('with the agent, which is forwarded only on request, and then to every shell', async () => {
    await startAgent(await newKey(), fleet.keyFile)
    const count = 'ssh-add -l | grep -c ED25519'
    expect(await whoAmI({}, {}, count)).toBe('0')
    const connection = connector().connect({
      ...loginTo(fleet),
      sshArguments: ['-F', '/dev/null', '-o', 'ForwardAgent=yes'],
    })
    expect(await Promise.all([1, 2].map(() => output(connection.shell(), count)))).toEqual(['2', '2'])
  })

  test('a named key is offered alone', async () => {
    await startAgent(...(await Promise.all(Array.from({ length: 7 }, () => newKey()))))
    await expect(whoAmI({})).rejects.toThrow('Too many authentication failures')
    for (const transport of ['ssh', 'openssh']) {
      expect(await whoAmI({ transport, keyFile: fleet.keyFile })).toBe('ubuntu')
    }
    await startAgent(fleet.keyFile)
    await expect(whoAmI({ keyFile: await newKey() })).rejects.toThrow('Permission denied')
  })

  test.each([
    ['ssh', 'ubuntu'],
    ['ssh', 'admin'],
    ['openssh', 'ubuntu'],
  ])('with a password: %s as %s', async (transport, user) => {
    expect(await whoAmI({ transport, user, password: 'open sesame' })).toBe(user)
    const error = await whoAmI({ transport, user, password: 'open barley' }).catch((error) => error)
    expect(error).toBeInstanceOf(Unreachable)
    expect(error.message).toContain('Permission denied')
    expect(error.message).not.toContain('barley')
  })

  test('with a user certificate, from a file or the agent, through the ssh program', async () => {
    const [authority, keyFile] = [await newKey(), await newKey()]
    await fleet.hosts[0].run('cat >/etc/ssh/ca.pub', readFileSync(`${authority}.pub`))
    await tool('ssh-keygen', '-q', '-s', authority, '-I', 'test', '-n', 'ubuntu', `${keyFile}.pub`)
    const { dialer, dialled } = watchedDialer()
    expect(await whoAmI({ keyFile }, { dialer })).toBe('ubuntu')
    await startAgent(keyFile)
    expect(await whoAmI({}, { dialer })).toBe('ubuntu')
    expect(dialled).toEqual([])
  })
})
