// Hosts whose usual programs are not GNU's.

import { describe, expect, test } from 'vitest'
import { canStartHosts } from '../../support/hosts.ts'
import { staticBusybox } from '../../support/tools/needs.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { playOn } from './packages/play-on.ts'

/** Debian's uutils is older than the fault, so this adds it: a link to a folder is followed if it is named itself. */
const CHOWN_OF_UBUNTU = `#!/bin/sh
[ "$1" != --version ] || exec echo 'chown (uutils coreutils) 0.8.0'
for word; do shift; [ ! -h "$word" ] || [ ! -d "$word" ] || word=$word/.; set -- "$@" "$word"; done
exec /usr/lib/cargo/bin/coreutils/chown "$@"
`

describe.skipIf(!(await canStartHosts('Debian 13')))('on Debian 13', async () => {
  const fleet = useHosts(1, { system: 'Debian 13', python: false, shared: { '/srv/debs': await staticBusybox() } })

  test("a link gets its owner and the folder behind it does not, though uutils' chown would follow it", async () => {
    const [host] = fleet.hosts
    await host.run('rm /usr/bin/chown; cat >/usr/bin/chown; chmod +x /usr/bin/chown', CHOWN_OF_UBUNTU)
    await host.run('mkdir -p /srv/private /srv/tree; ln -s ../private /srv/tree/inner; ln -s private /srv/bait')
    await host.run('chown -h admin /srv/bait; test "$(stat -c %U /srv/private)" = admin; chown root /srv/private')
    const tasks = [
      { file: { src: '/srv/private', dest: '/srv/link', state: 'link', owner: 'admin', follow: false } },
      { file: { path: '/srv/tree', state: 'directory', recurse: true, owner: 'admin', follow: false } },
    ]
    await playOn(fleet, tasks)
    expect(await host.run('cd /srv; stat -c %U private link tree/inner; ls -A tree')).toBe(
      'root\nadmin\nadmin\ninner\n',
    )
    expect(await playOn(fleet, tasks)).toContain('changed=0')
  })

  test("unarchive does not take a zip archive's name for a pattern", async () => {
    const [host] = fleet.hosts
    await host.run(`mkdir -p /srv/odd/out; cd /srv/odd; echo right >a; echo wrong >b
      zip -q a.zip a; mv a.zip 'v[1]*.zip'; zip -q v1x.zip b`)
    await playOn(fleet, [{ unarchive: { src: '/srv/odd/v[1]*.zip', dest: '/srv/odd/out', remote_src: true } }])
    expect(await host.run('cat /srv/odd/out/*')).toBe('right\n')
  })

  test("unarchive uses the tar and unzip that are built into busybox's shell", async () => {
    const [host] = fleet.hosts
    await host.run(`mkdir -p /srv/in /srv/tar /srv/zip; cd /srv; echo hello >in/file; tar czf a.tgz in; zip -qr a.zip in
      dpkg -x /srv/debs/busybox-static*.deb /srv/static; rm /usr/bin/tar /usr/bin/unzip
      ln -sf /srv/static/usr/bin/busybox /usr/bin/sh`)
    expect(await host.run('command -v tar')).toBe('tar\n')
    const unpack = (src: string, dest: string) => [
      { unarchive: { src, dest, remote_src: true, list_files: true }, register: 'r' },
      { assert: { that: "r.files == ['in/', 'in/file']" } },
    ]
    await playOn(fleet, [...unpack('/srv/a.tgz', '/srv/tar'), ...unpack('/srv/a.zip', '/srv/zip')])
    expect(await host.run('cat /srv/tar/in/file /srv/zip/in/file')).toBe('hello\nhello\n')
  })
})
