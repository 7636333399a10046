// Where muster differs from Ansible on purpose, so that no recording can stand for what is right.
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { canStartHosts, SERVER_PACKAGES } from '../../../support/hosts.ts'
import { useHosts } from '../../../support/use-hosts.ts'
import { tasksOn } from '../tasks.ts'

describe.skipIf(!(await canStartHosts()))('the security modules', () => {
  const fleet = useHosts(1, { packages: SERVER_PACKAGES, python: false })
  let tasks: ReturnType<typeof tasksOn>
  beforeAll(() => {
    tasks = tasksOn(fleet)
  })
  afterAll(() => tasks?.close())
  const run = (script: string, stdin?: string) => fleet.hosts[0].run(script, stdin)

  async function converges(name: string, args) {
    expect(await tasks.run(name, args), name).toMatchObject({ changed: true })
    expect(await tasks.run(name, args), `${name} again`).toMatchObject({ changed: false, trips: 1 })
  }

  async function edited(before: string, name: string, args) {
    await run('cat > /srv/file', before)
    await converges(name, args)
    return run('cat /srv/file')
  }

  it('iptables makes the chain for a rule, and takes fragments, counters and any comment', async () => {
    const rule = {
      chain: 'NEW',
      fragment: '!',
      set_counters: '3 40',
      source: '! 192.0.2.1',
      comment: '! mind',
      protocol: '',
    }
    await converges('iptables', { ...rule, chain_management: true })
    expect(await run('iptables -v -S NEW')).toBe(
      '-N NEW\n-A NEW ! -s 192.0.2.1/32 ! -f -m comment --comment "! mind" -c 3 40\n',
    )
    await converges('iptables', { chain: 'NEW', flush: true })
  })

  it('iptables removes every copy of a rule', async () => {
    await run('for copy in 1 2 3; do iptables -A FORWARD -j DROP; done')
    await converges('iptables', { chain: 'FORWARD', jump: 'DROP', state: 'absent' })
  })

  it('iptables leaves nothing of a rule that one family rejects', async () => {
    const rule = { chain: 'HALF', chain_management: true, source: '192.0.2.1', jump: 'DROP', ip_version: 'both' }
    await expect(tasks.run('iptables', rule)).rejects.toThrow(/ip6tables.*192\.0\.2\.1/)
    expect(await run('iptables -S; ip6tables -S')).not.toContain('HALF')
  })

  it('iptables does not take a rule that it may not read for absent', async () => {
    await run(
      `mkdir /srv/weak; cd /srv/weak; cat > iptables; chmod +x iptables`,
      '#!/bin/sh\nexec setpriv --reuid nobody /usr/sbin/iptables "$@"\n',
    )
    const environment = new Map([['PATH', '/srv/weak:/usr/bin']])
    const removal = tasks.run('iptables', { chain: 'INPUT', jump: 'DROP', state: 'absent' }, { environment })
    await expect(removal).rejects.toThrow(/Permission denied/)
  })

  const limit = { dest: '/srv/file', domain: 'ann', limit_type: 'soft', limit_item: 'nice', value: -1 }
  it.each([
    ['bob soft nice 3 # his', {}, 'bob soft nice 3 # his\nann\tsoft\tnice\t-1\n'],
    [
      '#ann soft nice 1\r\n  ann  soft nice 3 # hers #1\r\n',
      { use_min: true },
      '#ann soft nice 1\r\nann\tsoft\tnice\t-1\t# hers #1\n',
    ],
    [
      'ann soft nice 1\nann soft nice -1\nann soft nice\n',
      {},
      'ann\tsoft\tnice\t-1\nann soft nice -1\nann\tsoft\tnice\t-1\n',
    ],
    ['', { limit_item: 'chroot', value: '/jail' }, 'ann\tsoft\tchroot\t/jail\n'],
  ])('pam_limits edits %j', async (before, args, after) => {
    expect(await edited(before, 'pam_limits', { ...limit, ...args })).toBe(after)
  })

  const picked = {
    path: '/srv',
    name: 'file',
    type: 'auth',
    control: '[success=1 default=ignore]',
    module_path: 'a.so',
  }
  const added = { new_type: 'auth', new_control: 'required', new_module_path: 'b.so' }
  const [OLD, NEW] = ['auth\t[ success=1  default=ignore ] a.so', 'auth       required b.so\n']
  const REWRITTEN = 'auth       [success=1 default=ignore] a.so'
  it.each([
    [`#%PAM-1.0\n${OLD}\n`, { ...added, state: 'before' }, `#%PAM-1.0\n${NEW}${OLD}\n`],
    [`@include x\n\n# why\n${OLD}\n`, { ...added, state: 'before' }, `@include x\n${NEW}\n# why\n${OLD}\n`],
    [OLD, { ...added, state: 'after' }, `${OLD}\n${NEW}`],
    [`# a \\\n${OLD} \\\n  debug\r\n${NEW}`, { state: 'absent' }, `# a \\\n${NEW}`],
    [`${OLD} k=1 # note\n`, { state: 'args_present', module_arguments: 'k=2 new' }, `${REWRITTEN} k=2 new # note\n`],
    [`${OLD} [q=a b]\n`, { state: 'args_present', module_arguments: ['[q=c, d]'] }, `${REWRITTEN} [q=c, d]\n`],
    [`${OLD} debug\n`, { module_arguments: '' }, `${REWRITTEN}\n`],
  ])('pamd edits %j', async (before, args, after) => {
    expect(await edited(before, 'pamd', { ...picked, ...args })).toBe(after)
  })

  it('capabilities compares by meaning, and keeps those that it is not asked about', async () => {
    const path = `/srv/it's "a" = tool`
    await run('read -r path; cp /bin/true "$path"; setcap cap_kill=i "$path"', `${path}\n`)
    await converges('capabilities', { path, capability: 'CAP_NET_RAW,cap_chown+p' })
    await converges('capabilities', { path, capability: 'cap_chown+i' })
    await converges('capabilities', { path, capability: 'cap_kill+i', state: 'absent' })
    expect(await run('getcap /srv/it*')).toBe(`${path} cap_chown=i cap_net_raw+p\n`)
  })

  it('acl changes a tree of which some is as wanted already, whatever its names', async () => {
    await run(`mkdir /srv/tree; touch '/srv/tree/two\nlines'`)
    const entry = { etype: 'user', entity: 'ubuntu', permissions: 'rX', state: 'present' }
    await converges('acl', { path: '/srv/tree', recursive: true, ...entry })
    await converges('acl', { path: '/srv/tree', recursive: true, default: true, ...entry })
  })

  const grant = { name: 'ann', user: 'ann', commands: 'ALL' }
  it.each([
    ['sudoers', { ...grant, user: 'ann ALL=ALL\nbob' }, 'user must be one line'],
    ['sudoers', { ...grant, name: '../sudoers' }, "name must be a file's name"],
    ['sudoers', { name: 'sudoers.d', sudoers_path: '/etc', state: 'absent' }, 'is a directory'],
    ['sudoers', { ...grant, group: 'staff' }, 'mutually exclusive'],
    ['pam_limits', { ...limit, domain: 'ann hard' }, 'domain must be one word'],
    ['pam_limits', { ...limit, comment: 'a\n* - nproc 0' }, 'comment must be one line'],
    ['pamd', { ...picked, module_arguments: '[q=a, b]' }, 'cannot be an argument'],
    ['pamd', { ...picked, module_arguments: 'debug \\' }, 'cannot be an argument'],
    ['pamd', { ...picked, new_control: '[success=okay]' }, 'is not valid'],
    ['acl', { path: '/srv', etype: 'user', entity: 'ubuntu:r,other:', permissions: 'w' }, 'entity must be one user'],
    ['capabilities', { path: '/bin/sh', capability: 'cap_kill=ep' }, 'is a symbolic link'],
  ])('%s refuses %j', async (name, args, message) => {
    await expect(tasks.run(name, args)).rejects.toThrow(message)
  })

  it('warns of a file that sudo would skip', async () => {
    const warnings = []
    await tasks.run('sudoers', { ...grant, name: 'ann.lee' }, { check: true, warn: (text) => warnings.push(text) })
    expect(warnings).toEqual([expect.stringContaining('sudo skips the file ann.lee')])
  })
})
