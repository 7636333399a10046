import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { recap } from '../../../support/cli.ts'
import { canStartHosts, SERVER_PACKAGES, type TestHost } from '../../../support/hosts.ts'
import { useHosts } from '../../../support/use-hosts.ts'
import { playOn, startPlay } from './play-on.ts'

const fixture = (name: string) =>
  readFileSync(new URL(`../../../differential/cases/packages/files/${name}`, import.meta.url))

// What the differential suite cannot show: waiting, secrets, and where muster is stricter than Ansible.
describe.skipIf(!(await canStartHosts()))('on a real host', () => {
  let host: TestHost

  const fleet = useHosts(1, { packages: SERVER_PACKAGES }, async ({ hosts }) => {
    host = hosts[0]
    await Promise.all([
      host.run('sh', fixture('make-debs.sh')),
      host.run('sh', fixture('make-rpms.sh')),
      host.run('service mariadb start >/dev/null 2>&1'),
    ])
    await host.run(`echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list; apt-get update
mkdir -p /var/cache/dnf; printf '[local]\nbaseurl=file:///srv/rpms\ngpgcheck=0\n' >/etc/yum.repos.d/local.repo`)
  })

  /** Holds a lock as the package managers do, with the holder's id in the file. Returns what releases it. */
  async function hold(path: string) {
    const holder = `import fcntl, os, time
file = open("${path}", "w"); fcntl.lockf(file, fcntl.LOCK_EX); file.write(str(os.getpid())); file.flush()
print(os.getpid(), flush=True); os.close(1); time.sleep(600)`
    const id = await host.run('cat >/tmp/hold.py; { python3 /tmp/hold.py 2>/dev/null & } | cat', holder)
    return () => host.run(`kill ${id.trim()}; : >${path}`)
  }

  it.each([
    ['/var/lib/dpkg/lock-frontend', { apt: { name: 'tea' } }, 'dpkg -s tea'],
    ['/var/lib/apt/lists/lock', { apt: { name: 'cup', update_cache: true } }, 'dpkg -s cup'],
    ['/var/cache/dnf/metadata_lock.pid', { dnf: { name: 'tea' } }, 'rpm -q tea'],
  ])('waits in the open for %s, and then installs', async (lock, task, proof) => {
    const release = await hold(lock)
    const { seen, finished } = startPlay(fleet, [task])
    await vi
      .waitFor(() => expect(seen.output).toMatch(/waiting up to \d+ s for the package lock/), 60_000)
      .finally(release)
    expect(recap((await finished).stdout).h1).toMatchObject({ changed: 1, failed: 0 })
    expect((await host.attempt(proof)).exit).toBe(0)
  })

  it('gives dnf5 only what it takes', async () => {
    // No Debian has dnf5. This refuses what its source refuses, and has dnf 4 do the work.
    const dnf5 = `#!/bin/sh
case " $* " in *" --downloaddir"*|*" upgrade "*"--skip-broken"*|*exit_on_lock*) echo 'Unknown argument' >&2; exit 2;; esac
echo "$*" >>/tmp/dnf5.log; exec dnf "$@"`
    await host.run('cat >/usr/bin/dnf5; chmod +x /usr/bin/dnf5', dnf5)
    onTestFinished(() => host.run('rm /usr/bin/dnf5'))
    await playOn(fleet, [
      { dnf: { name: '*', state: 'latest', skip_broken: true } },
      { dnf: { name: 'cup', download_only: true, download_dir: '/srv/fetched' } },
    ])
    expect(await host.run('cat /tmp/dnf5.log')).toMatch(
      /skip_broken=True.* upgrade\n.*destdir=\/srv\/fetched.* --downloadonly/,
    )
  })

  it('gives up on a lock at the deadline, but needs none for what is installed', async () => {
    const release = await hold('/var/lib/dpkg/lock-frontend')
    const tasks = [{ apt: { name: 'bash' } }, { apt: { name: 'lid', lock_timeout: 1 } }]
    const output = await playOn(fleet, tasks, { exit: 2 }).finally(release)
    expect(output).toContain('the package lock was still held after 1 s')
    expect(recap(output).h1).toMatchObject({ ok: 1, failed: 1 })
  })

  it('adds a key with which apt accepts a signed repository, but not under another id', async () => {
    await host.run(`mkdir /srv/signed; cd /srv/signed; cp /srv/debs/Packages .
printf 'Date: %s\nSHA256:\n %.64s %s Packages\n' "$(date -Ru)" "$(sha256sum Packages)" "$(wc -c <Packages)" >Release
gpg -q --batch --passphrase '' --quick-gen-key signer ed25519; gpg --clearsign -o InRelease Release
gpg -a --export >key; gpgconf --kill all`)
    const repository = { apt_repository: { repo: 'deb file:/srv/signed ./' } }
    const output = await playOn(fleet, [
      { apt_key: { file: '/srv/signed/key', id: '0123456789ABCDEF' }, ignore_errors: true },
      { ...repository, ignore_errors: true },
      { apt_key: { file: '/srv/signed/key' } },
      repository,
    ])
    expect(output).toMatch(/the key is not 0123456789ABCDEF.*NO_PUBKEY/s)
    expect(recap(output).h1).toMatchObject({ ignored: 2, changed: 2 })
  })

  it('lets the very next task that becomes a user have a new group', async () => {
    const groups = (test: string) => ({ shell: `id -nG | ${test} -w mail`, become_user: 'admin' })
    await playOn(fleet, [groups('grep -v'), { user: { name: 'admin', groups: 'mail', append: true } }, groups('grep')])
  })

  it('moves and removes a user whom an earlier task became', async () => {
    const become = { command: 'id', become_user: 'brief' }
    const user = (more = {}) => ({ user: { name: 'brief', ...more } })
    await playOn(fleet, [user(), become, user({ uid: 4321 }), become, user({ state: 'absent' })])
    expect((await host.attempt('id brief')).exit).toBe(1)
  })

  it('puts no password on a command line or in the output', async () => {
    const password = 'plain-as-day'
    await host.run(`for program in mariadb useradd usermod chpasswd ssh-keygen debconf-set-selections awk; do
  printf '#!/bin/sh\necho "%s $*" >>/tmp/commands; exec %s "$@"\n' $program "$(command -v $program)" >/usr/local/sbin/$program
  chmod +x /usr/local/sbin/$program
done`)
    const debconf = { debconf: { name: 'tea', question: 'tea/password', vtype: 'password', value: password } }
    const key = { generate_ssh_key: true, ssh_key_type: 'ed25519', ssh_key_passphrase: password }
    const tasks = [
      { mysql_user: { name: 'keeper', password } },
      { mysql_db: { name: 'information_schema', login_user: 'keeper', login_password: password } },
      { user: { name: 'keeper', password: `$6$${password}`, ...key } },
      debconf,
      debconf,
    ]
    const output = await playOn(fleet, tasks, { flags: ['-vvv', '--diff'] })
    const commands = await host.run('cat /tmp/commands; grep -l /tmp/commands /usr/local/sbin/* | xargs rm')
    expect(recap(output).h1).toMatchObject({ changed: 3 })
    expect(commands).toMatch(/^mariadb .*^chpasswd .*^ssh-keygen .*^debconf-set-selections/ms)
    expect(commands + output).not.toContain(password)
  })

  it('keeps any name and password as data for MariaDB, whatever its SQL mode', async () => {
    await host.run(`mariadb -e "SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'"`)
    const awkward = fc.constantFrom("'", '"', '`', '\\', ';', '-- ', '#', '/*', '$(id)', 'é', '\\g', '\\! id', ' ', '%')
    const text = fc.array(awkward, { minLength: 3, maxLength: 6 }).map((pieces) => `${pieces.join('')}x`)
    const names = [...new Set(fc.sample(text, { seed: 5, numRuns: 8 }))]
    const loop = '{{ names }}'
    const tasks = [
      { mysql_db: { name: ['{{ item }}'] }, loop },
      { mysql_user: { name: '{{ item }}', password: '{{ item }}\n\t.', priv: '*.*:SHOW DATABASES' }, loop },
      { mysql_db: { name: ['{{ item }}'], login_user: '{{ item }}', login_password: '{{ item }}\n\t.' }, loop },
    ]
    const extras = { flags: ['-e', '@names.json'], files: { 'names.json': JSON.stringify({ names }) } }
    expect(recap(await playOn(fleet, [...tasks, ...tasks], extras)).h1).toMatchObject({ ok: 6, changed: 2 })
    const listed = await host.run("mariadb --default-character-set=utf8mb4 -Nre 'SHOW DATABASES'")
    expect(listed.split('\n')).toEqual(expect.arrayContaining(names))
  })

  it('leaves an older dump whole when a new one fails', async () => {
    await host.run('mkdir /srv/dumps; echo old >/srv/dumps/all.sql.gz')
    const dump = { name: 'mysql', state: 'dump', target: '/srv/dumps/all.sql.gz', dump_extra_args: '--no-such-option' }
    await playOn(fleet, [{ mysql_db: dump }], { exit: 2 })
    expect(await host.run('cat /srv/dumps/*')).toBe('old\n')
  })
})
