import { expect, test } from 'vitest'
import { growthSteps, readBlockDevices } from '../../../../src/modules/host/system/block-devices.ts'

const row = (name: string, parent: string, holds = '', mount = '', serial = '') =>
  `NAME="/dev/${name}" PKNAME="${parent && `/dev/${parent}`}" SIZE="1" FSTYPE="${holds}" MOUNTPOINT="${mount}" SERIAL="${serial}"`
const start = (name: string, sector: number) => `/sys/class/block/${name}/start:${sector}`

const OTHER = [row('nvme0n1', '', 'ext4', '/other', 'vol0bb')]

test.each([
  [
    'the last partition by place, not by number',
    [
      ...OTHER,
      row('nvme1n1', '', '', '', 'vol0aa '),
      row('nvme1n1p1', 'nvme1n1', 'ext4', '/'),
      row('nvme1n1p15', 'nvme1n1', 'vfat', '/boot/efi'),
      start('nvme1n1p1', 227328),
      start('nvme1n1p15', 10240),
    ],
    ["growpart '/dev/nvme1n1' '1'", "resize2fs '/dev/nvme1n1p1'"],
    undefined,
  ],
  [
    'a disk on Xen',
    [row('xvda', ''), row('xvda1', 'xvda', 'xfs', '/'), start('xvda1', 4096)],
    ["growpart '/dev/xvda' '1'", "xfs_growfs '/'"],
    undefined,
  ],
  [
    'a file system with no table',
    [row('nvme1n1', '', 'btrfs', '/my\\x20d\\xc3\\xa9%', 'vol0aa')],
    ["btrfs filesystem resize max '/my dé%'"],
    undefined,
  ],
  ['nothing on a blank disk', [row('nvme1n1', '', '', '', 'vol0aa')], [], undefined],
  [
    'nothing under LVM',
    [row('nvme1n1', '', 'LVM2_member', '', 'vol0aa'), row('mapper/data', 'nvme1n1', 'ext4', '/data')],
    [],
    'holds LVM2_member',
  ],
  ['nothing that is not mounted', [row('nvme1n1', '', 'ext4', '', 'vol0aa')], [], 'is not mounted'],
  [
    'no disk that only has the same name',
    [...OTHER, row('sda', ''), row('sda1', 'sda', 'ext4', '/'), start('sda1', 1)],
    [],
    'no disk there is vol-0aa',
  ],
])('it grows %s', (_, listing, commands, left) => {
  const steps = growthSteps(readBlockDevices(listing.join('\n')), { id: 'vol-0aa', device: '/dev/sda1' })
  expect(steps.scripts.map(({ text }) => text)).toEqual(commands.map((command) => expect.stringContaining(command)))
  expect(steps.left).toEqual(left && expect.stringContaining(left))
})
