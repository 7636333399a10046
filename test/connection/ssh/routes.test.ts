import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { folder } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { connector, instanceAt, loginTo, output } from '../support.ts'
import { openSsh, setHome, useCleanClient, watchedDialer } from './client-side.ts'

describe.skipIf(!openSsh || !(await canStartHosts()))("the user's SSH set-up", () => {
  useCleanClient()
  const fleet = useHosts(3, { python: false }, async ({ hosts: [first, second, third] }) => {
    await first.reach(second.port, second.address)
    await second.reach(third.port, third.address)
  })
  const aliases =
    () => `${fleet.hosts.map(({ name, address, port }) => `Host ${name}\n HostName ${address}\n Port ${port}`).join('\n')}
    Host *\n User ubuntu\n IdentityFile ${fleet.keyFile}\n UserKnownHostsFile ${fleet.knownHosts}\n`
  const configFile = (text = '') => join(folder({ config: `${text}\n${aliases()}` }), 'config')
  const hostname = (settings, options?) =>
    output(
      connector(options)
        .connect({ hostKeyChecking: true, ...settings })
        .shell(),
      'uname -n',
    )

  test.each([
    ['plain', 'Host h3', true],
    ['with Match', 'Match originalhost h3', true],
    ['with Match, and no ssh program', 'Match originalhost h3', false],
  ])('~/.ssh/config with Include and a ProxyJump chain: %s', async (_, section, hasProgram) => {
    setHome({ '.ssh/config': `Include conf.d/*\n${aliases()}`, '.ssh/conf.d/a': `${section}\n proxyjump=h1,ubuntu@h2` })
    if (!hasProgram) vi.stubEnv('PATH', '')
    const { dialer, dialled } = watchedDialer()
    expect(await hostname({ address: 'h3' }, { dialer })).toBe('h3')
    expect(dialled).toEqual([fleet.hosts[0].address])
  })

  test('50 hosts share one login to the jump host, and a new one after it is lost', async () => {
    const [jump] = fleet.hosts
    const before = jump.connections()
    const { connect } = connector()
    const sshArguments = ['-F', configFile(), '-J', 'h1']
    const shells = Array.from({ length: 50 }, (_, index) =>
      connect({ host: `n${index}`, address: 'h2', sshArguments }).shell(),
    )
    expect(await Promise.all(shells.map((shell) => output(shell, 'uname -n')))).toEqual(Array(50).fill('h2'))
    expect(jump.connections() - before).toBe(1)
    const cutOff = output(shells[0], 'sleep 5').catch((error) => error.message)
    await jump.dropConnections()
    expect(await cutOff).toContain('lost the connection')
    expect(await output(shells[1], 'uname -n')).toBe('h2')
    expect(jump.connections() - before).toBe(2)
  })

  test('a failure says whether it was at the jump host or behind it', async () => {
    const through = (jump, address) => hostname({ address, sshArguments: ['-F', configFile(), '-J', jump] })
    await expect(through('centos@h1', 'h2')).rejects.toThrow(/^jump host: centos@.*Permission denied/)
    await expect(through('h1', 'h3')).rejects.toThrow(/from h1: Connection refused/)
    await expect(hostname({ address: 'h2', sshArguments: ['-F', configFile('ProxyJump h1')] })).rejects.toThrow(
      'through itself',
    )
  })

  test("a jump host that is a stack instance gets its hosts' key, and is pinned", async () => {
    const [jump, host] = fleet.hosts
    const { instances, pins } = instanceAt(jump.address)
    const sshArguments = ['-F', '/dev/null', '-o', `ProxyJump=ubuntu@${jump.address}:${jump.port}`]
    expect(await hostname({ ...loginTo(fleet, host), hostKeyChecking: false, sshArguments }, { instances })).toBe('h2')
    expect([...pins.values()]).toEqual([jump.hostKey])
  })

  test('ProxyCommand, with what it said when it fails, and no name that a shell would run', async () => {
    const config = configFile()
    const by = (command, address = 'h2') =>
      hostname({ address, sshArguments: ['-F', config, '-o', `ProxyCommand=${command}`] })
    expect(await by(`sh -c "ssh -F ${config} -W '%h:%p' h1"`)).toBe('h2')
    await expect(by(`sh -c 'echo no session for %r >&2'`)).rejects.toThrow('no session for ubuntu')
    await expect(by('echo %h', '$(id)')).rejects.toThrow('cannot go into a ProxyCommand')
  })

  test('common options stay on ssh2, and any that it cannot honour select the ssh program', async () => {
    const { dialer, dialled } = watchedDialer()
    const config = configFile('SendEnv LANG LC_*\nHashKnownHosts yes\nGSSAPIAuthentication yes\nCiphers ^aes256-ctr')
    const using = (text) => hostname({ address: 'h1', sshArguments: ['-F', config, ...text.split(' ')] }, { dialer })
    expect(await using('-C -o ControlMaster=auto -o ControlPersist=60s -oControlPath=/no/%C -o ForwardX11=no')).toBe(
      'h1',
    )
    expect(dialled).toHaveLength(1)
    expect(await using('-o BindAddress=127.0.0.1 -o ControlPersist=60s -o ControlPath=/no/%C')).toBe('h1')
    expect(dialled).toHaveLength(1)
    await expect(using('-o Prot=22')).rejects.toThrow('Bad configuration option: prot')
    vi.stubEnv('PATH', '')
    await expect(using('-o BindAddress=127.0.0.1')).rejects.toThrow('the SSH option bindaddress needs the ssh program')
  })

  test('under a confined dialer, no program is run and nothing leaves another way', async () => {
    const { dialer, dialled } = watchedDialer(true)
    const trace = join(folder(), 'ran')
    const config = configFile(
      `ProxyCommand touch ${trace}\nBindAddress 127.0.0.1\nMatch exec "touch ${trace}"\n Compression yes`,
    )
    expect(await hostname({ address: 'h1', transport: 'openssh', sshArguments: ['-F', config] }, { dialer })).toBe('h1')
    expect([dialled, existsSync(trace)]).toEqual([[fleet.hosts[0].address], false])
  })
})
