import { describe, expect, it } from 'vitest'
import { canStartHosts } from '../../../support/hosts.ts'
import { SPIES, SPYING, useTasks } from '../tasks.ts'

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIM0BXWMkM9EnVJmk8gI7dTkeJac/UzGkT+tX//9zI5NE'

describe.skipIf(!(await canStartHosts()))('what a system or package task costs', () => {
  const { fleet, tasks } = useTasks(SPIES)

  it('gathers all facts in one round trip, with a handful of programs', async () => {
    const result = await tasks.run('setup', {}, { environment: SPYING })
    expect(result).toMatchObject({ trips: 1, ansible_facts: { ansible_os_family: 'Debian' } })
    const started = (await fleet.hosts[0].run('cat /run/started')).trim().split('\n')
    expect(started).toContain('grep')
    expect(started.length, started.join(' ')).toBeLessThanOrEqual(10)
  })

  it.each([
    ['group', { name: 'shop' }],
    [
      'user',
      { name: 'shop', group: 'shop', groups: ['adm'], password: '*', generate_ssh_key: true, ssh_key_type: 'ed25519' },
    ],
    ['authorized_key', { user: 'shop', key: KEY }],
    ['known_hosts', { name: 'git.test', key: `git.test ${KEY}` }],
    ['cron', { name: 'tidy', job: 'true' }],
    ['service', { name: 'cron', enabled: false }],
    ['hostname', { name: 'web' }],
    ['timezone', { name: 'Europe/Paris' }],
    ['sysctl', { name: 'net.ipv4.ip_forward', value: 1 }],
    ['mount', { path: '/srv/cache', src: 'tmpfs', fstype: 'tmpfs', state: 'mounted' }],
    ['alternatives', { name: 'brew', link: '/usr/local/bin/brew', path: '/usr/bin/true' }],
    ['apt', { name: ['bash', 'dpkg>=1'] }],
    ['package', { name: 'bash' }],
    ['apt_repository', { repo: 'deb file:/srv ./', update_cache: false }],
    ['debconf', { name: 'tea', question: 'tea/kind', vtype: 'string', value: 'green' }],
  ])('%s %j takes one round trip when there is nothing to do', async (name, args) => {
    await tasks.run(name, args)
    expect(await tasks.run(name, args)).toMatchObject({ changed: false, trips: 1 })
  })
})
