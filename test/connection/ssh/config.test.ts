import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { createResolver } from '../../../src/connection/ssh/config.ts'
import { folder } from '../../support/cli.ts'
import { openSsh, useCleanClient } from './client-side.ts'

const CONFIG = `
# A comment
SendEnv NOTHING_*
Host web-? db.* !db.old
  hostname %h.internal
  PORT = 2222 # another comment
  IdentityFile "/keys/with space/%r"
  ProxyJump gate,admin@[::1]:2200
Host "i-*"
  User ec2-user
  ProxyCommand sh -c "aws ssm start-session --target %h --parameters 'portNumber=%p'"
  IdentitiesOnly yes
  StrictHostKeyChecking off
Host direct
  ProxyJump none
Host *
  User fallback
  Port 22
  IdentityFile /keys/last
  UserKnownHostsFile /a /b
  ServerAliveInterval 1m
  ProxyCommand nc %h %p
  KexAlgorithms -diffie-hellman-*
`

describe.skipIf(!openSsh)('ssh_config', () => {
  useCleanClient()

  async function resolve(text, address, more) {
    const sshArguments = ['-F', join(folder({ config: text }), 'config'), ...more]
    const { option, seconds, words: _, jump, ...plain } = await createResolver(false)({ address, sshArguments })
    const hop = jump && [jump.user, jump.address, jump.port, jump.sshArguments.slice(2)]
    return { ...plain, hop, strict: option('stricthostkeychecking'), keepalive: seconds('serveraliveinterval') }
  }

  test.each([
    ['web-1', []],
    ['web-10', []],
    ['db.new', ['-o', 'Port 2022', '-lroot']],
    ['db.old', ['-J', 'gate', '-4A']],
    ['i-0abc', ['-o', 'ProxyCommand=echo "%h" %%', '-o', 'User=first', '-o', 'User=second']],
    ['i-0def', []],
    ['direct', ['-o', 'ProxyCommand=none']],
  ])('is read for %s %j as `ssh -G` reads it', async (address, more) => {
    const askingSsh = `${CONFIG}\nMatch host never\n  Port 1\n`
    expect(await resolve(CONFIG, address, more)).toEqual(await resolve(askingSsh, address, more))
  })

  // Older builds of OpenSSH let it shut out the command too, so the machine's own is no oracle for this.
  test('"ProxyJump none" leaves room for a later ProxyCommand', async () => {
    expect(await resolve(CONFIG, 'direct', [])).toMatchObject({ hop: undefined, proxyCommand: 'nc direct 22' })
  })

  test('gives the values that were written', async () => {
    expect(await resolve(CONFIG, 'web-1', [])).toMatchObject({
      hostname: 'web-1.internal',
      port: 2222,
      identityFiles: ['/keys/with space/fallback', '/keys/last'],
      hop: ['admin', '::1', 2200, ['-J', 'gate']],
      proxyCommand: undefined,
      keepalive: 60,
      beyondSsh2: undefined,
    })
  })

  test.each([
    [['-F', '/no/such/config'], 'cannot read the SSH configuration /no/such/config'],
    [['StrictHostKeyChecking=no'], 'is not an option'],
    [['-o'], 'needs a value'],
    [['-o', 'User'], 'has no value'],
    [['-p', 'ssh'], 'is not a port number'],
  ])('%j is refused', async (words, message) => {
    await expect(resolve('', 'host', words)).rejects.toThrow(message)
  })
})
