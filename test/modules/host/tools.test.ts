// What the differential cases cannot show: where muster departs from Ansible, and what needs a stand-in program.
import { describe, expect, it, vi } from 'vitest'
import { holdsSecret } from '../../../src/secrets/secrets.ts'
import { prepare as serveKeys } from '../../differential/cases/packages/apt-key.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useTasks } from './tasks.ts'

const program = (path: string, body: string) => `cat > ${path} <<'END'\n#!/bin/sh\n${body}\nEND\nchmod +x ${path}`

// The kernel is shared with the real machine, so these stand in for kmod's programs.
const KMOD = [
  'touch /run/loaded',
  program('/usr/sbin/lsmod', 'echo Module Size Used by; sed "s/$/ 16384 0/; y/-/_/" /run/loaded'),
  program(
    '/usr/sbin/modprobe',
    `case $1 in
  --resolve-alias) [ "$2" = fs-tea ] && echo teafs; exit ;;
  -r) sed -i "/^$2$/d" /run/loaded ;;
  unknown) echo 'modprobe: FATAL: Module unknown not found' >&2; exit 1 ;;
  blocked) ;;
  fs-tea) echo teafs >> /run/loaded ;;
  *) echo "$1" >> /run/loaded ;;
esac
printf '[%s]' "$@" >> /run/calls`,
  ),
  'mkdir -p /lib/modules/$(uname -r); echo kernel/fs/built-in.ko > /lib/modules/$(uname -r)/modules.builtin',
].join('\n')

describe.skipIf(!(await canStartHosts()))('on a host', () => {
  const { fleet, tasks } = useTasks(KMOD)
  const shell = (script: string) => fleet.hosts[0].run(script)
  const changes = async (name: string, args, settings = {}) => (await tasks.run(name, args, settings)).changed
  const withPath = (folder: string) => ({ environment: new Map([['PATH', `${folder}:/usr/bin`]]) })

  describe('modprobe', () => {
    const takeCalls = () => shell('touch /run/calls; cat /run/calls; rm /run/calls')

    it('loads a module now and at boot, and undoes both', async () => {
      const args = { name: 'br-filter', params: 'a=1 b="x y"', persistent: 'present' }
      const files = () => shell('cat /etc/modules-load.d/br-filter.conf /etc/modprobe.d/br-filter.conf')
      expect(await changes('modprobe', args, { check: true })).toBe(true)
      expect([await changes('modprobe', args), await changes('modprobe', args)]).toEqual([true, false])
      expect(await files()).toBe('br-filter\noptions br-filter a=1\noptions br-filter b="x y"\n')
      const absent = { name: 'br-filter', state: 'absent', persistent: 'absent' }
      expect([await changes('modprobe', absent), await changes('modprobe', absent)]).toEqual([true, false])
      expect(await files()).toBe('#br-filter\n#options br-filter a=1\n#options br-filter b="x y"\n')
      expect(await takeCalls()).toBe('[br-filter][a=1][b=x y][-r][br-filter]')
    })

    it("keeps lines that are not its own, and finds another file's entry", async () => {
      await shell(String.raw`printf ' tea # why\r\n' > /etc/modules-load.d/all.conf; mkdir -p /etc/modprobe.d
        printf 'options tea old=1\noptions tea x=1 y=2\noptions teapot z=1\n' > /etc/modprobe.d/all.conf
        printf 'softdep tea pre: cup' > /etc/modprobe.d/tea.conf`)
      await tasks.run('modprobe', { name: 'tea', params: 'new=1', persistent: 'present' })
      expect(await shell('cd /etc/modprobe.d; cat all.conf tea.conf; test ! -e ../modules-load.d/tea.conf')).toBe(
        '#options tea old=1\noptions tea x=1 y=2\noptions teapot z=1\nsoftdep tea pre: cup\noptions tea new=1\n',
      )
    })

    it('knows a built-in module and an alias, and warns of a module that stays out', async () => {
      const warn = vi.fn()
      expect(await changes('modprobe', { name: 'built_in' })).toBe(false)
      expect(await changes('modprobe', { name: 'fs-tea' })).toBe(true)
      expect(await changes('modprobe', { name: 'fs-tea' })).toBe(false)
      expect(await changes('modprobe', { name: 'blocked' }, { warn })).toBe(false)
      expect(warn.mock.calls[0][0]).toContain('blocked is not loaded')
    })

    it('writes nothing for a module that cannot be loaded', async () => {
      await expect(tasks.run('modprobe', { name: 'unknown', persistent: 'present' })).rejects.toThrow('not found')
      expect(await shell('ls /etc/modules-load.d')).not.toContain('unknown')
    })
  })

  describe('archive', () => {
    const tree = (folder: string) => shell(`cd ${folder}; find . -mindepth 1 | sort`)

    it.each(['gz', 'zip'])('removes only what is in the %s archive, and keeps that on later runs', async (format) => {
      const [path, dest] = [`/srv/it's ${format} [1]`, `/srv/kept [1].${format}`]
      await shell(String.raw`mkdir -p "${path}/a/b" "${path}/c" /srv/outside; cd "${path}"; echo out > /srv/outside/file
        for name in a/b/one c/two.keep c/-three 'c/*' 'c/x\n' 'c/end ' c/é; do echo "$name" > "$name"; done
        ln -s /srv/outside a/link; perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => "c/socket", Listen => 1) or die'`)
      const args = { path, dest, format, remove: true, exclusion_patterns: '*.keep' }
      const before = await tree(`"${path}"`)
      expect(await changes('archive', args, { check: true })).toBe(true)
      expect(await tree(`"${path}"`)).toBe(before)
      expect(await changes('archive', args)).toBe(true)
      expect(await tree(`"${path}"`)).toBe(
        `${format === 'zip' ? './a\n./a/link\n' : ''}./c\n./c/socket\n./c/two.keep\n`,
      )
      expect(await tree('/srv/outside')).toBe('./file\n')

      const sum = await shell(`cksum < "${dest}"`)
      expect(await changes('archive', args)).toBe(false)
      // As if the removal had been cut short.
      await shell(
        format === 'zip' ? `echo 'c/*' > "${path}/c/*"` : `tar -xf "${dest}" -C /srv --wildcards '*/c/-three'`,
      )
      expect(await changes('archive', args)).toBe(true)
      expect(await shell(`cksum < "${dest}"`)).toBe(sum)
      expect(await tree(`"${path}"`)).not.toMatch(/three|\*/)
    })

    it('packs names with any bytes, and sees a change that keeps the size and the time', async () => {
      await shell(String.raw`mkdir -p /srv/odd/out; cd /srv/odd; echo 1 > "$(printf 'new\nline\377')"; echo 1 > plain`)
      const args = { path: '/srv/odd/', dest: '/srv/odd/out/self.tar', format: 'tar' }
      expect([await changes('archive', args), await changes('archive', args)]).toEqual([true, false])
      expect(await shell('LC_ALL=C tar -tf /srv/odd/out/self.tar')).toBe('new\\nline\\377\nout/\nplain\n')
      await shell('cd /srv/odd; touch -r plain /run/time; echo 2 > plain; touch -r /run/time plain')
      expect(await changes('archive', args, { check: true })).toBe(true)
    })

    it('removes nothing if a file changes once it is packed', async () => {
      const tar = 'status=0; /usr/bin/tar "$@" || status=$?; case $* in *" -c "*) echo more >> log;; esac; exit $status'
      await shell(`mkdir /srv/busy /srv/racing; cd /srv/busy; touch log other\n${program('/srv/racing/tar', tar)}`)
      const args = { path: '/srv/busy/', dest: '/srv/busy.tgz', remove: true }
      await expect(tasks.run('archive', args, withPath('/srv/racing'))).rejects.toThrow('so none was removed')
      expect(await tree('/srv/busy')).toBe('./log\n./other\n')
    })

    it('keeps the files and the old archive if packing fails', async () => {
      const gzip = 'echo No space left on device >&2; exit 1'
      await shell(
        `mkdir /srv/full /srv/failing; cd /srv/full; echo old | tee a all.tgz\n${program('/srv/failing/gzip', gzip)}`,
      )
      const args = { path: '/srv/full/a*', dest: '/srv/full/all.tgz', remove: true }
      await expect(tasks.run('archive', args, withPath('/srv/failing'))).rejects.toMatchObject({
        message: expect.stringContaining('No space left'),
        fields: { archived: [] },
      })
      expect(await shell('cd /srv/full; ls -A; cat all.tgz')).toBe('a\nall.tgz\nold\n')
    })
  })

  describe('expect', () => {
    it('keeps a password off every command line, and masks it', async () => {
      const command = `sh -c 'printf Password:; read -r typed; echo $typed > /run/typed; ps axeww -o args= > /run/ps'`
      const { rc } = await tasks.run('expect', { command, responses: { 'Password:': 'oolong-and-milk' } })
      expect([rc, await shell('cat /run/typed')]).toEqual([0, 'oolong-and-milk\n'])
      const processes = await shell('cat /run/ps')
      expect(processes).toContain('script -q')
      expect(processes).not.toContain('oolong')
      expect(holdsSecret('oolong-and-milk')).toBe(true)
    })

    it('answers passwd, which discards what was typed too soon', async () => {
      const responses = { '(?i)password: ': 'a-long-new-phrase' }
      expect(await tasks.run('expect', { command: 'passwd admin', responses })).toMatchObject({ rc: 0 })
      expect(await shell('getent shadow admin')).toMatch(/^admin:\$/)
    })

    it('says so if the host cannot make a terminal', async () => {
      const settings = { environment: new Map([['PATH', '/srv/few']]) }
      await shell('mkdir /srv/few; ln -s /usr/bin/true /srv/few')
      await expect(tasks.run('expect', { command: 'true', responses: {} }, settings)).rejects.toThrow(
        'script is not on this host',
      )
    })
  })

  describe('mount_facts', () => {
    it('passes over a malformed line, and a mount that does not answer', async () => {
      await shell(`mkdir /srv/slow; printf 'short /line\\na:/b /srv nfs ro 0 0 # why\\r\\n' > /run/table
${program('/srv/slow/stat', 'exec sleep 600')}`)
      const args = { sources: '/run/table', timeout: 0.1 }
      const settings = { ...withPath('/srv/slow'), warn: vi.fn() }
      await expect(tasks.run('mount_facts', args, settings)).rejects.toThrow('/srv gave no answer within 0.1 s')
      const { ansible_facts } = await tasks.run('mount_facts', { ...args, on_timeout: 'warn' }, settings)
      expect([...ansible_facts.mount_points.keys()]).toEqual(['/srv'])
      expect(settings.warn).toHaveBeenCalledOnce()
    })

    it('asks no program where mount_binary is null', async () => {
      const count = async (more) =>
        (await tasks.run('mount_facts', { sources: 'mount', fstypes: 'devpts', ...more })).ansible_facts.mount_points
          .size
      expect([await count({}), await count({ mount_binary: null })]).toEqual([1, 0])
    })
  })

  it("fetches a source's key on a host without curl", async () => {
    const { vars, stop } = await serveKeys(fleet.hosts[0])
    const source = (key: string) => ({ name: 'tea', uris: 'file:/a', suites: '/', signed_by: `${vars.server}/${key}` })
    await shell('mv /usr/bin/curl /srv/curl')
    try {
      await expect(tasks.run('deb822_repository', source('none'))).rejects.toThrow(/could not download \S+ 404/)
      const add = () => changes('deb822_repository', source('second.asc'))
      expect([await add(), await add()]).toEqual([true, false])
      expect(await shell('gpg --show-keys /etc/apt/keyrings/tea.asc')).toContain('127DE144B7572DC3')
    } finally {
      stop()
      await shell('mv /srv/curl /usr/bin/curl')
    }
  })

  it('puts a diversion back if dpkg refuses the one that would replace it', async () => {
    await shell('dpkg-divert --no-rename --add /srv/one; dpkg-divert --no-rename --add /srv/two')
    await expect(tasks.run('dpkg_divert', { path: '/srv/one', divert: '/srv/two.distrib' })).rejects.toThrow('clashes')
    expect(await shell('dpkg-divert --truename /srv/one')).toBe('/srv/one.distrib\n')
  })

  it.each([
    [
      'deb822_repository',
      { name: 'a', uris: 'file:/a', suites: '/', signed_by: 'file:///etc/passwd' },
      'not an OpenPGP',
    ],
    ['deb822_repository', { name: 'a', uris: 'file:/a' }, 'suites is needed'],
    ['deb822_repository', { name: '../', state: 'absent' }, 'cannot name a file'],
    ['dpkg_selections', { name: 'bash install\ndash', selection: 'hold' }, 'illegal package name'],
    ['dpkg_divert', { path: 'etc/motd' }, 'is not absolute'],
    ['locale_gen', { name: 'de_CH' }, '/etc/locale.gen does not exist'],
    ['modprobe', { name: '-r tea' }, 'cannot name a kernel module'],
    ['sysvinit', { name: 'cron' }, 'state, enabled'],
    ['make', { chdir: '/srv' }, 'make is not on this host'],
    ['gem', { name: 'tea' }, 'gem is not on this host'],
    ['snap', { name: 'tea' }, 'snap is not on this host'],
    ['archive', { path: '/etc/hosts', dest: '/srv' }, 'is a directory'],
    ['archive', { path: '/etc/hosts', dest: '/etc/hosts' }, 'but itself'],
    ['archive', { path: '/etc/hosts', dest: '/srv/no/where.gz' }, '/srv/no does not exist'],
    ['archive', { path: ['/etc/apt/apt.conf.d', '/etc/apt/../hosts'], dest: '/srv/up.tgz' }, 'outside its folder'],
  ])('%s refuses %j', async (name, args, message) => {
    await expect(tasks.run(name, args)).rejects.toThrow(message)
  })
})
