// A test host has no disks of its own, so its lsblk lists files. blkid and mkfs are the real ones.
import { describe, expect, test } from 'vitest'
import { folder, muster } from '../../../support/cli.ts'
import { canStartHosts, SERVER_PACKAGES } from '../../../support/hosts.ts'
import { refused, step } from '../../../support/stack.ts'
import { useHosts } from '../../../support/use-hosts.ts'

const disk = (name: string, serial: string, mountPoint = '') =>
  `NAME="/srv/${name}" PKNAME="" SIZE="8388608" FSTYPE="" MOUNTPOINT="${mountPoint}" SERIAL="${serial}"`

const setUp = `
cd /srv && truncate -s 8M nvme1 nvme2 nvme3 nvme4 nvme5 && mkdir files && echo precious >files/data
mkfs.ext2 -q -d files nvme1 && mkswap -q nvme3
cat >/usr/local/bin/lsblk <<'END'
#!/bin/sh
echo '${[disk('nvme1', 'vol0full'), disk('nvme2', 'vol0blank'), disk('nvme3', 'vol0swap'), disk('nvme4', 'vol0spare'), disk('nvme5', 'vol0busy', '/busy')].join('\n')}'
END
chmod +x /usr/local/bin/lsblk`

describe.skipIf(!(await canStartHosts()))('prepare_volume', () => {
  const fleet = useHosts(1, { setUp, packages: SERVER_PACKAGES })

  test('finds a volume by its id, and formats it only if it is blank', async () => {
    const prepare = (id: string, path = '/data', more = {}) => ({
      prepare_volume: { id: `vol-0${id}`, device: '/dev/sdf', path },
      ...more,
    })
    const tasks = [
      ...step(prepare('full', '/srv/files'), 'r is not changed', "r.fstype == 'ext2'"),
      ...step(prepare('spare', '/data', { check_mode: true }), 'r is changed'),
      ...step(prepare('blank'), 'r is changed', "r.fstype == 'ext4'", "r.src is match('UUID=')"),
      ...step(prepare('blank'), 'r is not changed'),
      ...refused(prepare('swap'), 'holds swap'),
      ...refused(prepare('spare', '/srv/files'), 'would hide its files'),
      ...refused(prepare('spare', '/busy'), '/busy already has /srv/nvme5 on it'),
    ]
    const untouched = () => fleet.hosts[0].run('cd /srv && cksum nvme1 nvme3 nvme4 nvme5')
    const before = await untouched()
    const cwd = folder({ 'p.yml': JSON.stringify([{ hosts: 'all', become: true, gather_facts: false, tasks }]) })
    const { exit, output } = await muster(['run', '-i', fleet.inventory, 'p.yml'], { cwd })
    expect(exit, output).toBe(0)
    expect(await untouched()).toBe(before)
  })
})
